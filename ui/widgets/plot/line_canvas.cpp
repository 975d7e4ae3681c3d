#include "ui/widgets/plot/line_canvas.h"

#include <QPainter>

namespace tg::ui {

LineCanvas::LineCanvas() : Canvas(false) {}

void LineCanvas::setLine(const Plane& plane, const ColourScale& scale) {
    m_scale = scale;
    m_lines.clear();
    m_offScale.clear();
    m_isExact = plane.exact.has_value();
    const bool isPooled = !plane.lows.empty();
    for (size_t i = 0; i < plane.values.size(); ++i) {
        const int64_t first = static_cast<int64_t>(i) % plane.width() * plane.columnBin;
        if (first == 0)
            m_lines.emplace_back();
        const double x = static_cast<double>(plane.cells.column + first) +
                         static_cast<double>(std::min(plane.columnBin, plane.cells.columns - first)) / 2;
        addPoint(x, isPooled ? plane.lows[i] : plane.values[i]);
        if (isPooled)
            addPoint(x, plane.highs[i]);
        if (isPooled && !std::isfinite(plane.values[i]))
            markOffScale(x, plane.values[i]);
    }
    redrawNow();
}

void LineCanvas::forgetPicture() {
    m_scale.reset();
    m_lines.clear();
    m_offScale.clear();
    redrawNow();
}

void LineCanvas::redraw(Viewport& viewport) {
    plot().showLines(spec(), m_scale, m_lines, m_isExact && viewport.scale().width() >= 6, viewport);
}

void LineCanvas::addPoint(double x, double value) {
    const bool hasPlace = std::isfinite(value) && (!m_scale->logarithmic || value > 0);
    m_lines.back() << QPointF(x, hasPlace ? std::clamp(fractionOf(value, *m_scale), -100.0, 100.0) : NAN);
    if (!hasPlace)
        markOffScale(x, value);
}

void LineCanvas::markOffScale(double x, double value) {
    Rgb colour = 0;
    colourise({&value, 1}, {.logarithmic = m_scale->logarithmic, .isNanMissing = m_scale->isNanMissing},
              &colour);
    m_offScale.push_back({x, colour});
}

/// A value that the scale cannot place is marked along the edge, so that a gap in the line is not missed.
void LineCanvas::drawOver(QPainter& painter) const {
    for (const auto& [x, colour] : m_offScale) {
        const double y = colour == plusInfColour ? area().top() : area().bottom() - 12;
        painter.fillRect(QRectF(pixelOf({x, 0}).x() - 1.5, y, 3, 12), QColor(colour));
    }
    // A value between two gaps has no line to be seen by.
    for (const QPolygonF& points : m_lines) {
        const auto isGap = [&](qsizetype at) {
            return at < 0 || at == points.size() || std::isnan(points[at].y());
        };
        for (qsizetype i = 0; i < points.size(); ++i) {
            if (!isGap(i) && isGap(i - 1) && isGap(i + 1))
                painter.fillRect(QRectF(plot().pixelOfLine(points[i]) - QPointF(1.5, 1.5), QSizeF(3, 3)),
                                 palette().link());
        }
    }
}

} // namespace tg::ui
