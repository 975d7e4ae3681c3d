#pragma once

#include "ui/state/display_settings.h"

#include <QRectF>

namespace tg::ui {

/// Zoom and pan over a plane. Cell (row, column) covers x from column to column + 1, and y likewise.
class Viewport {
public:
    /// Fits the whole plane.
    void reset(int64_t rows, int64_t columns);
    /// A cell's height over its width. With none, the plane is stretched to fill the room.
    void setCellShape(std::optional<double> shape) { m_cellShape = shape; }
    /// The pixels that the plane may take.
    void setRoom(QSizeF room) { m_room = room.expandedTo({1, 1}); }

    void fit() { reset(m_all.rows, m_all.columns); }
    /// Keeps the point at `anchor` where it is on the screen.
    void zoom(double factor, QPointF anchor);
    void panByPixels(QPointF distance);
    /// Pans as little as will bring the cell into sight.
    void reveal(int64_t row, int64_t column);

    /// Zooms in, unless it is far enough, until the cell's value can be read, and puts it in the middle.
    void closeInOn(int64_t row, int64_t column);

    Zoom state() const { return {m_zoom, visible().top(), visible().left()}; }
    void setState(const Zoom& zoom);

    /// Pixels per cell.
    QSizeF scale() const { return scaleAt(m_zoom); }
    QRectF visible() const;
    /// Every cell that is at least partly in sight.
    CellRect visibleCells() const;
    const CellRect& allCells() const { return m_all; }
    /// The pixels that the visible part takes, and that the whole plane takes when fitted.
    QSizeF usedRoom() const;
    QSizeF fittedRoom() const;

private:
    QSizeF scaleAt(double zoom) const;

    CellRect m_all{0, 0, 1, 1};
    QSizeF m_room{1, 1};
    std::optional<double> m_cellShape;
    double m_zoom = 1;
    QPointF m_corner;
};

} // namespace tg::ui
