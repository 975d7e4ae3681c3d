#include "ui/state/companions.h"

#include "core/engine/slicer.h"
#include "core/render/gaps.h"
#include "ui/state/axis_text.h"
#include "ui/support/text.h"

#include <QObject>

namespace tg::ui {

QString companionName(const ArrayRef& ref, bool namesFile) {
    const QString name = shownText(ref.array->name);
    const QString file = shownText(ref.location.stored()).section(u'/', -1, -1, QString::SectionSkipEmpty);
    return namesFile ? QObject::tr("%1 in %2").arg(name, file) : name;
}

void requirePlottable(const Array& array) {
    if (const Error* problem = array.problem())
        throw problem->within(array.place());
    if (!isPlottable(array))
        fail(ErrorKind::Usage, "{} does not have a number at every index", array.place());
    if (!array.readWarning.empty())
        fail(ErrorKind::Usage, "{} is too costly to read beside another: {}", array.place(),
             array.readWarning);
}

void requirePairs(const Array& x, const Array& y) {
    requirePlottable(x);
    if (dtypeKind(x.dtype) == DTypeKind::Complex)
        fail(ErrorKind::Usage, "a scatter takes real numbers, but {} is complex", x.place());
    if (elementCount(x.shape) != elementCount(y.shape))
        fail(ErrorKind::Usage, "a scatter needs as many values of x as of y, but the shapes are {} and {}",
             formatShape(x.shape), formatShape(y.shape));
    for (size_t axis = 0; axis < std::min(x.axes.size(), y.axes.size()); ++axis) {
        const std::string& name = x.axes[axis].name;
        if (x.axes.size() == y.axes.size() && !name.empty() && name != y.axes[axis].name &&
            std::ranges::count(y.axes, name, &Axis::name) > 0)
            fail(ErrorKind::Usage, "the two arrays have the axis {} in different places", inQuotes(name));
    }
}

void requireSameCoordinates(const Array& shown, int axis, const Array& other, int otherAxis, Job& job) {
    const Axis* ours = meaningOf(shown, axis);
    const Axis* theirs = meaningOf(other, otherAxis);
    if (!ours || !theirs || !ours->coordinates || !theirs->coordinates)
        return;
    const int64_t length = std::min(shown.shape[axis], other.shape[otherAxis]);
    if (length < 2 || ours->name != theirs->name)
        return;
    const Block a = readBox(*ours->coordinates, {Range{0, length - 1, 2}}, job);
    const Block b = readBox(*theirs->coordinates, {Range{0, length - 1, 2}}, job);
    const std::vector<long double> first = realsIn(a);
    const std::vector<long double> second = realsIn(b);
    if (first.empty() || second.empty())
        return;
    const long double slack = std::abs(first[1] - first[0]) / (length - 1) / 4;
    const bool isTurned = ours->rising != theirs->rising && ours->rising != Axis::Rising::AsStored &&
                          theirs->rising != Axis::Rising::AsStored;
    for (const int end : {0, 1}) {
        if (isTurned || (std::abs(first[end] - second[end]) > slack &&
                         coordinateText(a, end, {}) != coordinateText(b, end, {})))
            fail(ErrorKind::Usage, "{} has other coordinates along {}", other.place(),
                 axisName(shown, axis).toStdString());
    }
}

} // namespace tg::ui
