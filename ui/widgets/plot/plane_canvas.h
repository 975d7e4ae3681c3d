#pragma once

#include "ui/widgets/plot/canvas.h"
#include "ui/widgets/plot/plane_loader.h"

#include <QImage>

namespace tg::ui {

/// Draws a plane from ready pictures, and the numbers in its cells once they fit.
class PlaneCanvas : public Canvas {
public:
    struct Layer {
        PlanePtr plane;
        QImage image;
        std::vector<CellRect> outliers; ///< To be ringed.
        QImage nonFinite;               ///< What no ring may cover.
    };

    /// For a worker. The first plane is the whole, and the others are details of it.
    static std::vector<Layer> paintLayers(const std::vector<PlanePtr>& planes, const ColourScale& scale);

    explicit PlaneCanvas(bool hasSquareCells);

    /// Later layers are drawn over earlier ones.
    void setLayers(std::vector<Layer> layers, std::optional<ColourScale> scale);
    /// Over the layers. A null `image` is none.
    void setMask(const CellRect& cells, const QImage& image);
    void setMaskOpacity(double opacity);
    /// The cells that have a ring.
    std::vector<CellRect> outliers() const;
    /// Narrows the ring of a pooled `bin` to the one cell that it is for.
    void pinpoint(const CellRect& bin, const CellRect& cell);
    void forgetPicture() override {
        m_mask = {};
        setLayers({}, std::nullopt);
    }

protected:
    void redraw(Viewport& viewport) override { plot().showPlane(spec(), m_scale, viewport); }
    void drawOver(QPainter& painter) const override;
    void drawMarks(QPainter& painter) const override;
    CellRect cellMeantAt(QPointF pixel) const override;

private:
    void drawCells(QPainter& painter, const CellRect& cells, const QImage& image, bool isOpaque) const;
    void drawNumbers(QPainter& painter, const Layer& layer) const;
    QString cellText(const Plane& plane, int64_t row, int64_t column, int digits) const;

    std::vector<Layer> m_layers;
    std::optional<ColourScale> m_scale;
    CellRect m_maskCells;
    QImage m_mask;
    double m_maskOpacity = 1;
};

} // namespace tg::ui
