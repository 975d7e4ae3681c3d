#include "ui/views/plot/line_view.h"

#include "ui/widgets/plot/line_canvas.h"

namespace tg::ui {

LineView::LineView(JobRunner& jobs, Mode mode) : LineView(jobs, mode, new LineCanvas) {}

LineView::LineView(JobRunner& jobs, Mode mode, LineCanvas* canvas)
    : PlotView({"line", tr("Line"), ViewAxes::Line}, jobs, canvas, std::nullopt, mode), m_canvas(canvas) {}

bool LineView::isListed(const ArrayRef& shown) const {
    const Array& array = *shown.array;
    if (!accepts(shown))
        return false;
    const int64_t axes = longAxes(Slice::all(array.shape));
    // The rows of a strip are often signals.
    return axes == 1 || (axes > 1 && (longAxes(Slice::all(shapeOfStep(array))) == 1 ||
                                      (isStrip(array) && !holdsWeights(array))));
}

void LineView::draw() {
    if (!overview())
        return;
    // While the detail lags behind a pan, the overview at least covers what is in sight.
    const CellRect seen = m_canvas->viewport().visibleCells();
    const bool isCovered = detail() && detail()->cells.contains(0, seen.column) &&
                           detail()->cells.contains(0, seen.column + seen.columns - 1);
    const Plane& plane = isCovered ? *detail() : *overview();
    const ColourScale scale = scaleFor(controls().choice(), plane.range);
    describe(scale, plane.range, plane);
    m_canvas->setLine(plane, scale);
}

} // namespace tg::ui
