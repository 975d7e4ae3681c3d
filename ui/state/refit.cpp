#include "ui/state/refit.h"

#include "core/analysis/derive/reshape.h"

#include <QStringList>

#include <algorithm>

namespace tg::ui {
namespace {

Shape refittedShape(Shape lengths, int64_t count) {
    if (!lengths.empty() && elementCount(lengths) != count)
        lengths.front() = -1;
    return shapeOfCount(lengths, count);
}

/// `text` is as `formatSlice` writes it, with a term for each axis.
Slice refittedSlice(const QString& text, const Shape& shape) {
    QStringList terms = text.split(", ");
    size_t axis = 0;
    for (QString& term : terms) {
        if (term == "None" || axis == shape.size())
            continue;
        bool isIndex = false;
        if (const int64_t index = term.toLongLong(&isIndex); isIndex && index >= shape[axis])
            term = shape[axis] > 0 ? "-1" : ":";
        ++axis;
    }
    return parseSlice(terms.join(u',').toStdString(), shape);
}

} // namespace

ShowRequest refitted(ShowRequest request, const Shape& shape) {
    const Result<Done> outcome = attempt([&] {
        if (request.shape)
            request.shape = refittedShape(*request.shape, elementCount(shape));
        if (!request.slice)
            return;
        const Shape viewed = request.shape.value_or(shape);
        if (!request.axes.empty() && request.axes.size() != viewed.size())
            fail(ErrorKind::Usage, "the rank has changed");
        const Slice slice = refittedSlice(*request.slice, viewed);
        request.slice = QString::fromStdString(formatSlice(slice, viewed));
        for (size_t axis = 0; AxisUse & use : request.axes)
            use.frame = std::max<int64_t>(0, std::min(use.frame, slice.box[axis++].count - 1));
    });
    if (outcome)
        return request;
    return {.array = request.array,
            .view = request.view,
            .display = {Zoom{}, request.display.colours, request.display.part},
            .isReturn = request.isReturn};
}

} // namespace tg::ui
