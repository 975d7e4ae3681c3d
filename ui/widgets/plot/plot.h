#pragma once

#include "ui/widgets/plot/ticks.h"
#include "ui/widgets/plot/viewport.h"

#include <QPolygonF>
#include <QWidget>

namespace tg::ui {

/// Axes, a colour scale and lines, drawn by QCustomPlot, whose slow header only plot.cpp includes.
/// It fills its parent, and lets the mouse through to it.
class Plot {
public:
    /// `draw` paints inside the axes, over the lines.
    Plot(QWidget* parent, std::function<void(QPainter&)> draw);

    /// Rows run down the left side, or up it, and the scale stands on the right.
    void showPlane(const PlaneSpec& spec, const std::optional<ColourScale>& scale, Viewport& viewport);
    /// The scale runs up the left side. Each point has a position and a fraction of the scale,
    /// which is NaN for a gap.
    /// Without `colours`, three or four lines are those of colour channels. `headroom` pixels above the
    /// scale are left for a legend.
    void showLines(const PlaneSpec& spec, const std::optional<ColourScale>& scale,
                   const std::vector<QPolygonF>& lines, bool marksPoints, Viewport& viewport,
                   const std::vector<QColor>& colours = {}, int headroom = 0);
    /// Values along both axes. `scalesOf` gives those in sight, once the viewport has its room.
    void showPoints(const std::function<std::pair<ColourScale, ColourScale>()>& scalesOf, DType xType,
                    const QString& xTitle, Viewport& viewport);
    /// Off for a plane that shares the scale beside another.
    void setShowsScale(bool shows) { m_showsScale = shows; }
    /// No axes: only `inside`, with the scale on its right.
    void showFrame(const QRect& inside, const std::optional<ColourScale>& scale);
    /// The width that a scale takes beside a picture.
    int roomFor(const std::optional<ColourScale>& scale) const;
    void setDType(DType dtype);
    /// These two hold from the next `show…` on, and say whether anything has changed. An axis that its ruler
    /// is not for gets indices.
    bool setRulers(const Ruler& rows, const Ruler& columns);
    bool setValueTitle(const QString& title);

    /// As last shown.
    bool rowsRunUpward() const;
    /// Rises evenly across the plot. It is the position itself, unless a line has uneven coordinates.
    double placeOfColumn(double position) const;
    double columnAtPlace(double place) const;
    /// The titles and ticks on show, as "Latitude: 30°S, 0°, 30°N", with a line for each axis and the scale.
    QString describe() const;

    /// All but what `draw` adds, as shapes and text.
    void print(QPainter& painter) const;
    /// Around all that is drawn.
    QRect bounds() const;

    /// Inside the axes, in the parent's pixels.
    QRectF area() const;
    QPointF pixelOfLine(QPointF point) const;

private:
    class Widget;
    Widget* m_widget;
    bool m_showsScale = true;
};

} // namespace tg::ui
