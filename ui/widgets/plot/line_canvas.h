#pragma once

#include "ui/widgets/plot/canvas.h"

namespace tg::ui {

/// Draws a plane of one row, with a line for each channel. Where many values share a pixel, it
/// draws their lowest and their highest.
class LineCanvas : public Canvas {
public:
    LineCanvas();

    void setLine(const Plane& plane, const ColourScale& scale);
    void forgetPicture() override;

protected:
    void redraw(Viewport& viewport) override;
    void drawOver(QPainter& painter) const override;

private:
    struct OffScaleMark {
        double x;
        Rgb colour;
    };

    void addPoint(double x, double value);
    void markOffScale(double x, double value);

    std::optional<ColourScale> m_scale;
    std::vector<QPolygonF> m_lines;
    std::vector<OffScaleMark> m_offScale;
    bool m_isExact = false;
};

} // namespace tg::ui
