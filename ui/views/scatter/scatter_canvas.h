#pragma once

#include "core/render/scatter.h"
#include "ui/widgets/plot/canvas.h"

namespace tg::ui {

/// Draws counted pairs as dots. Its plane is a fine grid over the ranges of x and y, for the viewport's sake.
class ScatterCanvas : public Canvas {
public:
    struct Dots {
        QRectF place; ///< In the plane.
        PairCounts grid;
        QImage image;
    };

    ScatterCanvas();

    void setRanges(const ValueRange& x, const ValueRange& y);
    void setX(DType dtype, const QString& title);
    /// Of x and of y, over a part of the plane.
    std::pair<ColourScale, ColourScale> scalesOver(const QRectF& place) const;
    QPointF pixelOfPair(double x, double y) const;

    void setDots(std::shared_ptr<const Dots> dots);
    const std::shared_ptr<const Dots>& dots() const { return m_dots; }
    void forgetPicture() override { setDots(nullptr); }

    /// A pixel for each bin, from the top down.
    static QImage imageOf(const PairCounts& grid);
    static Rgb colourOfCount(int64_t count, int64_t most);

protected:
    void redraw(Viewport& viewport) override;
    void drawOver(QPainter& painter) const override;

private:
    ColourScale m_x;
    ColourScale m_y;
    DType m_xType = DType::Float64;
    QString m_xTitle;
    std::shared_ptr<const Dots> m_dots;
};

} // namespace tg::ui
