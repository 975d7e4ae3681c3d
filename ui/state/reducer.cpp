#include "ui/state/reducer.h"

#include "ui/support/text.h"

#include "ui/state/axis_text.h"
#include <QObject>
#include <QStringList>

namespace tg::ui {

ArrayPtr Reducer::apply(const ArrayPtr& array, const SliceState& state, const Runtime& runtime) {
    if (!state.isReducing()) {
        *this = {};
        return array;
    }
    Request request{array, Slice::all(array->shape), state.reduction()};
    std::vector<int64_t> axes;
    for (int axis = 0; axis < std::ssize(array->shape); ++axis) {
        request.isStepped.push_back(state.role(axis) <= AxisRole::Frames);
        if (state.role(axis) == AxisRole::Reduced) {
            // A new axis takes its place, so that the others keep their numbers.
            request.slice.box[axis] = state.sliderRange(axis);
            request.slice.newAxes.push_back(axis);
            axes.push_back(axis + std::ssize(request.slice.newAxes));
        }
    }
    if (request != m_request) {
        Array result = *reduced(array, request.slice, request.reduction, axes, runtime, request.isStepped);
        if (const QString longName = longNameOf(*array); !longName.isEmpty())
            result.attributes.emplace_back(
                "long_name",
                fmt::format("{} of {}", reductionName(request.reduction), longName.toStdString()));
        m_result = std::make_shared<const Array>(std::move(result));
        m_request = request;
    }
    return m_result;
}

QString readoutBeforeReduction(const QString& readout, const SliceState& state) {
    const qsizetype end = readout.indexOf("] = ");
    if (!state.isReducing() || !readout.startsWith(u'[') || end < 0)
        return readout;
    QStringList terms = readout.mid(1, end - 1).split(", ");
    for (int axis = 0; axis < std::min(terms.size(), qsizetype{std::ssize(state.shape())}); ++axis) {
        if (state.role(axis) == AxisRole::Reduced)
            terms[axis] = shownText(formatSlice(Slice::of({state.sliderRange(axis)}), {state.shape()[axis]}));
    }
    return QObject::tr("%1 of [%2").arg(shownText(reductionName(state.reduction())), terms.join(", ")) +
           readout.mid(end);
}

} // namespace tg::ui
