#include "ui/widgets/plot/line_canvas.h"

#include <QPainter>

namespace tg::ui {

LineCanvas::LineCanvas() : Canvas(false) {}

void LineCanvas::setLine(const Plane& plane, const ColourScale& scale) {
    setLines({&plane}, scale, {});
}

void LineCanvas::setLines(const std::vector<const Plane*>& planes, const ColourScale& scale,
                          const QStringList& names) {
    m_scale = scale;
    m_names = names;
    m_lines.clear();
    m_offScale.clear();
    m_isExact = std::ranges::all_of(planes, [](const Plane* plane) { return plane->exact.has_value(); });
    for (const Plane* plane : planes)
        addLines(*plane);
    redrawNow();
}

QColor LineCanvas::colourOfLine(int number) {
    // Each shows on white and on black.
    constexpr std::array<QRgb, 10> first{0x2f7fd1, 0xe8710a, 0x1a9668, 0xd1263b, 0x8a4fd6,
                                         0x9c6a3c, 0xe066b3, 0x808080, 0xa3a81c, 0x17b0c4};
    return number < std::ssize(first)
               ? QColor(first[number])
               : QColor::fromHsv(number * 137 % 360, 130 + number % 2 * 110, 150 + number % 3 * 35);
}

void LineCanvas::addLines(const Plane& plane) {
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
}

void LineCanvas::forgetPicture() {
    m_scale.reset();
    m_names.clear();
    m_lines.clear();
    m_offScale.clear();
    redrawNow();
}

void LineCanvas::redraw(Viewport& viewport) {
    std::vector<QColor> colours;
    for (int line = 0; line < m_names.size(); ++line)
        colours.push_back(colourOfLine(line));
    plot().showLines(spec(), m_scale, m_lines, m_isExact && viewport.scale().width() >= 6, viewport, colours,
                     m_names.isEmpty() ? 0 : legendPlaces().back().bottom());
}

std::vector<QRect> LineCanvas::legendPlaces() const {
    // The axes are not laid out yet, so this allows for wide ticks.
    const int room = std::max(100, width() - 9 * fontMetrics().height());
    std::vector<QRect> places;
    QPoint corner(8, 2);
    for (const QString& name : m_names) {
        const QSize size(std::min(fontMetrics().horizontalAdvance(name) + 36, room), fontMetrics().height());
        if (corner.x() > 8 && corner.x() + size.width() > room)
            corner = {8, corner.y() + size.height()};
        places.emplace_back(corner, size);
        corner.rx() += size.width();
    }
    return places;
}

void LineCanvas::drawLegend(QPainter& painter) const {
    painter.setFont(font());
    for (int line = 0; const QRect& inside : legendPlaces()) {
        const QRect place = inside.translated(area().topLeft().toPoint());
        painter.fillRect(place, palette().base());
        painter.fillRect(place.left(), place.center().y(), 16, 3, colourOfLine(line));
        painter.setPen(palette().color(QPalette::Text));
        painter.drawText(place.adjusted(21, 0, 0, 0), Qt::AlignVCenter | Qt::TextSingleLine,
                         fontMetrics().elidedText(m_names[line++], Qt::ElideMiddle, place.width() - 24));
    }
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
    for (int line = 0; const QPolygonF& points : m_lines) {
        const QColor colour = m_names.isEmpty() ? palette().color(QPalette::Link) : colourOfLine(line++);
        const auto isGap = [&](qsizetype at) {
            return at < 0 || at == points.size() || std::isnan(points[at].y());
        };
        for (qsizetype i = 0; i < points.size(); ++i) {
            if (!isGap(i) && isGap(i - 1) && isGap(i + 1))
                painter.fillRect(QRectF(plot().pixelOfLine(points[i]) - QPointF(1.5, 1.5), QSizeF(3, 3)),
                                 colour);
        }
    }
    drawLegend(painter);
}

} // namespace tg::ui
