#pragma once

#include "ui/widgets/plot/plane_canvas.h"

namespace tg::ui {

/// How full each part of a sparse array is, in squares of a few pixels. One that lies alone is circled.
class DensityCanvas : public PlaneCanvas {
public:
    DensityCanvas();

    /// The most squares that what is in sight has room for.
    Resolution resolution() const;
    void setDensity(const PlanePtr& density);
    /// Null until there is one.
    const PlanePtr& density() const { return m_density; }
    void forgetPicture() override;
    /// Rings one cell, or none if it is empty.
    void highlight(const CellRect& cell);

protected:
    void drawOver(QPainter& painter) const override;
    void drawMarks(QPainter& painter) const override;

private:
    PlanePtr m_density;
    std::vector<CellRect> m_loneBins;
    CellRect m_highlighted;
};

} // namespace tg::ui
