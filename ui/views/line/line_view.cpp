#include "ui/views/line/line_view.h"

#include "ui/views/plot/plot.h"

#include <QPainter>

namespace tg::ui {

class LineCanvas : public Canvas {
public:
    LineCanvas() : Canvas(false), m_plot(this, [this](QPainter& painter) { drawOver(painter); }) {}

    void setLine(const Plane& plane, const ColourScale& scale) {
        m_scale = scale;
        m_points.clear();
        m_oddities.clear();
        m_isExact = plane.exact.has_value();
        for (size_t i = 0; i < plane.values.size(); ++i) {
            const auto first = static_cast<int64_t>(i) * plane.columnBin;
            const double x = static_cast<double>(plane.cells.column + first) +
                             static_cast<double>(std::min(plane.columnBin, plane.cells.columns - first)) / 2;
            const bool isPooled = !plane.lows.empty();
            addPoint(x, isPooled ? plane.lows[i] : plane.values[i]);
            if (isPooled)
                addPoint(x, plane.highs[i]);
            if (isPooled && !std::isfinite(plane.values[i]))
                noteOddity(x, plane.values[i]);
        }
        redrawNow();
    }

    void forgetPicture() override {
        m_scale.reset();
        m_points.clear();
        m_oddities.clear();
        redrawNow();
    }

    QRectF area() const override { return m_plot.area(); }

protected:
    void redraw(Viewport& viewport) override {
        m_plot.showLine(spec(), m_scale, m_points, m_isExact && viewport.scale().width() >= 6, viewport);
    }

private:
    struct Oddity {
        double x;
        Rgb colour;
    };

    void addPoint(double x, double value) {
        const bool hasPlace = std::isfinite(value) && (!m_scale->logarithmic || value > 0);
        m_points << QPointF(x, hasPlace ? std::clamp(fractionOf(value, *m_scale), -100.0, 100.0) : NAN);
        if (!hasPlace)
            noteOddity(x, value);
    }

    void noteOddity(double x, double value) {
        Rgb colour = 0;
        colourise({&value, 1}, *m_scale, &colour);
        m_oddities.push_back({x, colour});
    }

    /// What has no height is a mark along the edge, so that a gap in the line is not missed.
    void drawOver(QPainter& painter) const {
        for (const auto& [x, colour] : m_oddities) {
            const double y = colour == plusInfColour ? area().top() : area().bottom() - 12;
            painter.fillRect(QRectF(pixelOf({x, 0}).x() - 1.5, y, 3, 12), QColor(colour));
        }
        // A value between two gaps has no line to be seen by.
        for (qsizetype i = 0; i < m_points.size(); ++i) {
            const auto isGap = [&](qsizetype at) {
                return at < 0 || at == m_points.size() || std::isnan(m_points[at].y());
            };
            if (!isGap(i) && isGap(i - 1) && isGap(i + 1))
                painter.fillRect(QRectF(m_plot.pixelOfLine(m_points[i]) - QPointF(1.5, 1.5), QSizeF(3, 3)),
                                 palette().link());
        }
        drawMarks(painter);
    }

    std::optional<ColourScale> m_scale;
    QPolygonF m_points;
    std::vector<Oddity> m_oddities;
    bool m_isExact = false;
    Plot m_plot;
};

LineView::LineView(JobRunner& jobs) : LineView(jobs, new LineCanvas) {}

LineView::LineView(JobRunner& jobs, LineCanvas* canvas)
    : PlotView({"line", tr("Line"), ViewAxes::Line}, jobs, canvas, std::nullopt), m_canvas(canvas) {}

void LineView::draw() {
    if (!overview())
        return;
    // While the detail lags behind a pan, the overview at least covers what is in sight.
    const CellRect seen = m_canvas->viewport().visibleCells();
    const bool isCovered = detail() && detail()->cells.contains(0, seen.column) &&
                           detail()->cells.contains(0, seen.column + seen.columns - 1);
    const Plane& plane = isCovered ? *detail() : *overview();
    const ColourScale scale = scaleFor(controls().choice(), plane.range);
    describe(scale, plane.range);
    m_canvas->setLine(plane, scale);
}

} // namespace tg::ui
