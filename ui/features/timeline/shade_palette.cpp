#include "ui/features/timeline/shade_palette.h"

#include "core/render/colours/colour_map.h"
#include "ui/widgets/theme.h"

#include <QPainter>

namespace tg::ui {
namespace {

QRgb blendOf(QRgb from, QRgb to, double share) {
    const auto mix = [&](int (*channel)(QRgb)) {
        return qRound(channel(from) + (channel(to) - channel(from)) * share);
    };
    return qRgb(mix(qRed), mix(qGreen), mix(qBlue));
}

} // namespace

ShadePalette::ShadePalette(const TimelineFrame& frame, const QPalette& palette)
    : m_frame(frame), m_palette(palette) {
    const QRgb base = palette.color(QPalette::Base).rgb();
    const QRgb calm = blendOf(base, palette.color(QPalette::Text).rgb(), 0.09);
    const QRgb below = isDark(palette) ? 0xff4f9cf0 : 0xff2166c0;
    const QRgb above = isDark(palette) ? 0xffffa726 : 0xffe06000;
    m_colours.fill(base);
    for (int i = 0; i < 256; ++i) {
        QRgb& colour = m_colours[shade::lowest + i];
        if (frame.measure == Measure::BadValues)
            colour = i == 0 ? calm : blendOf(calm, nanColour, 0.45 + 0.55 * i / 255);
        else if (frame.shades.isPerRow)
            colour = blendOf(calm, i < 128 ? below : above, std::abs(i - 128) / 128.0);
        else
            colour = coloursOf(ColourMap::Viridis)[i];
    }
    m_colours[shade::unreadable] = missingColour;
    m_colours[shade::inf] = plusInfColour;
    m_colours[shade::nan] = nanColour;
}

QBrush ShadePalette::patternOf(Shade shade) const {
    if (shade == shade::unreadable)
        return {QColor(0xb3261e), Qt::DiagCrossPattern};
    if (shade == shade::gap || shade == shade::pending)
        return {m_palette.color(QPalette::PlaceholderText),
                shade == shade::gap ? Qt::BDiagPattern : Qt::Dense7Pattern};
    return {};
}

bool ShadePalette::isAlarming(Shade shade) const {
    return shade >= shade::unreadable ||
           (m_frame.measure == Measure::BadValues && shade > shade::lowest && shade <= shade::highest);
}

void ShadePalette::drawLegend(QPainter& painter, const QRect& area) const {
    const QFontMetrics metrics = painter.fontMetrics();
    const int side = area.height() - 6;
    int x = area.left();
    const auto write = [&](const QString& text, int spaceAfter) {
        if (x + metrics.horizontalAdvance(text) <= area.right())
            painter.drawText(area.adjusted(x - area.left(), 0, 0, 0), Qt::AlignVCenter, text);
        x += metrics.horizontalAdvance(text) + spaceAfter;
    };
    const TimelineShades& shades = m_frame.shades;
    const auto end = [](double value) { return QString::number(value, 'g', 3); };
    const bool isCount = m_frame.measure == Measure::BadValues;
    painter.setPen(m_palette.color(QPalette::Text));
    write(shades.isPerRow ? "÷" + end(shades.high) : end(shades.low), 4);
    const QImage scale(reinterpret_cast<const uchar*>(&m_colours[shade::lowest + 1]), 255, 1,
                       QImage::Format_RGB32);
    painter.drawImage(QRect(x, area.top() + 3, 72, side), scale);
    x += 76;
    write(shades.isPerRow ? QObject::tr("×%1 its median").arg(end(shades.high))
          : isCount       ? QObject::tr("%1 NaN or Inf").arg(qRound64(shades.high))
                          : end(shades.high),
          14);
    const std::array<std::pair<Shade, QString>, 5> marks{{{shade::nan, "NaN"},
                                                          {shade::inf, "Inf"},
                                                          {shade::gap, QObject::tr("gap")},
                                                          {shade::unreadable, QObject::tr("unreadable")},
                                                          {shade::pending, QObject::tr("not read yet")}}};
    for (const auto& [mark, name] : std::span(marks).subspan(isCount ? 2 : 0)) {
        const QRect swatch(x, area.top() + 3, side + 4, side);
        if ((mark == shade::pending && m_frame.report.pending == 0) ||
            swatch.right() + 5 + metrics.horizontalAdvance(name) > area.right())
            break;
        painter.fillRect(swatch, QColor(colourOf(mark)));
        painter.fillRect(swatch, patternOf(mark));
        x += side + 8;
        write(name, 10);
    }
}

} // namespace tg::ui
