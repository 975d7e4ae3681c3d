#pragma once

#include "ui/features/timeline/timeline_frame.h"

#include <QBrush>
#include <QPalette>

class QPainter;

namespace tg::ui {

/// The colours and patterns of the Timeline's heatmap, for one theme and one kind of scale.
class ShadePalette {
public:
    ShadePalette(const TimelineFrame& frame, const QPalette& palette);

    QRgb colourOf(Shade shade) const { return m_colours[shade]; }
    /// Drawn over that colour, so that no gap can be taken for a figure. Most shades have none.
    QBrush patternOf(Shade shade) const;
    /// Whether it has to be seen, however small its cell.
    bool isAlarming(Shade shade) const;

    /// The scale and the marks, in one line.
    void drawLegend(QPainter& painter, const QRect& area) const;

private:
    const TimelineFrame& m_frame;
    QPalette m_palette;
    std::array<QRgb, shade::nan + 1> m_colours{};
};

} // namespace tg::ui
