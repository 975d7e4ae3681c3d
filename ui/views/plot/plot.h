#pragma once

#include "ui/views/plot/ticks.h"
#include "ui/views/plot/viewport.h"

#include <QPolygonF>
#include <QWidget>

namespace tg::ui {

/// Axes, a colour scale and lines, drawn by QCustomPlot, whose slow header only plot.cpp includes.
/// It fills its parent, and lets the mouse through to it.
class Plot {
public:
    /// `draw` paints inside the axes, over the lines.
    Plot(QWidget* parent, std::function<void(QPainter&)> draw);

    /// Rows run down the left side, and the scale stands on the right.
    void showPlane(const PlaneSpec& spec, const std::optional<ColourScale>& scale, Viewport& viewport);
    /// The scale runs up the left side. Each point has a position and a fraction of the scale,
    /// which is NaN for a gap.
    void showLine(const PlaneSpec& spec, const std::optional<ColourScale>& scale, const QPolygonF& points,
                  bool marksPoints, Viewport& viewport);

    /// Inside the axes, in the parent's pixels.
    QRectF area() const;
    QPointF pixelOfLine(QPointF point) const;

private:
    class Widget;
    Widget* m_widget;
};

} // namespace tg::ui
