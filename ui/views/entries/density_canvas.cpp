#include "ui/views/entries/density_canvas.h"

#include "core/render/pattern.h"
#include "ui/widgets/qimage.h"

#include <QPainter>

namespace tg::ui {

DensityCanvas::DensityCanvas() : PlaneCanvas(false) {
    setAccessibleName(tr("Density of the entries"));
}

Resolution DensityCanvas::resolution() const {
    constexpr double square = 3;
    const QSize squares = (viewport().usedRoom() / square).toSize();
    return {squares.width(), squares.height()};
}

void DensityCanvas::setDensity(const PlanePtr& density) {
    m_density = density;
    m_loneBins = loneBins(*density);
    const ColourScale scale = densityScale(*density);
    QImage image = toQImage(paintPlane(*density, scale));
    auto* pixels = reinterpret_cast<Rgb*>(image.bits());
    std::replace(pixels, pixels + density->values.size(), notPositiveColour, coloursOf(scale.map).front());
    setLayers({{density, image}}, scale);
}

void DensityCanvas::forgetPicture() {
    m_density = nullptr;
    PlaneCanvas::forgetPicture();
}

void DensityCanvas::highlight(const CellRect& cell) {
    m_highlighted = cell;
    redrawNow();
}

void DensityCanvas::drawOver(QPainter& painter) const {
    PlaneCanvas::drawOver(painter);
    if (!m_density)
        return;
    const QRectF all = pixelsOf(m_density->cells);
    const QSizeF square(all.width() / static_cast<double>(m_density->width()),
                        all.height() / static_cast<double>(m_density->height()));
    if (std::min(square.width(), square.height()) > 8)
        return;
    painter.save();
    painter.setRenderHint(QPainter::Antialiasing);
    painter.setPen(Qt::lightGray);
    painter.setBrush(Qt::NoBrush);
    for (const CellRect& bin : m_loneBins)
        painter.drawEllipse(all.topLeft() + QPointF((static_cast<double>(bin.column) + 0.5) * square.width(),
                                                    (static_cast<double>(bin.row) + 0.5) * square.height()),
                            6, 6);
    painter.restore();
}

/// A selection means nothing here, so none is drawn.
void DensityCanvas::drawMarks(QPainter& painter) const {
    for (const auto& [cell, colour] :
         {std::pair(pointedCell(), Qt::white), std::pair(m_highlighted, Qt::cyan)}) {
        const QRectF around = pixelsOf(cell).adjusted(-5, -5, 5, 5);
        if (!cell.isEmpty() && around.intersects(area()))
            drawOutline(painter, around, colour);
    }
}

} // namespace tg::ui
