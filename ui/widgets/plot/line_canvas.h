#pragma once

#include "ui/widgets/plot/canvas.h"

namespace tg::ui {

/// Draws a plane of one row, with a line for each channel. Where many values share a pixel, it
/// draws their lowest and their highest.
class LineCanvas : public Canvas {
public:
    LineCanvas();

    void setLine(const Plane& plane, const ColourScale& scale);
    /// A line for each row of each plane, with a legend that has a name for each.
    void setLines(const std::vector<const Plane*>& planes, const ColourScale& scale,
                  const QStringList& names);
    const QStringList& names() const { return m_names; }
    static QColor colourOfLine(int number);
    void forgetPicture() override;

protected:
    void redraw(Viewport& viewport) override;
    void drawOver(QPainter& painter) const override;

private:
    struct OffScaleMark {
        double x;
        Rgb colour;
    };

    void addLines(const Plane& plane);
    /// For each name, from the top left of the axes.
    std::vector<QRect> legendPlaces() const;
    void drawLegend(QPainter& painter) const;
    void addPoint(double x, double value);
    void markOffScale(double x, double value);

    std::optional<ColourScale> m_scale;
    std::vector<QPolygonF> m_lines;
    std::vector<OffScaleMark> m_offScale;
    QStringList m_names;
    bool m_isExact = false;
};

} // namespace tg::ui
