#pragma once

#include "ui/views/montage/montage_loader.h"
#include "ui/views/montage/tile_viewport.h"
#include "ui/widgets/plot/plot_widget.h"

namespace tg::ui {

/// Draws tiles and their indices, and turns the mouse and the keyboard into scrolling, zooming,
/// pointing and opening. Tiles are named by their positions, from 0.
class MontageCanvas : public PlotWidget {
    Q_OBJECT

public:
    MontageCanvas();

    /// Keeps the zoom and the scroll if there are as many tiles as before, of the same shape.
    void setTiles(const MontageSpec& spec);
    /// For the captions, which are otherwise indices.
    void setRuler(const Ruler& ruler);
    QString captionOf(int64_t tile) const;
    void setPicture(std::shared_ptr<const MontagePicture> picture);
    const TileViewport& viewport() const { return m_viewport; }

    void scrollTo(int64_t top);
    /// Around the cursor if that is in sight, and otherwise around the middle.
    void zoom(double factor);
    void setZoom(const Zoom& zoom);

    /// Puts the cursor on the tile at `pixel`, or else on one in sight.
    std::optional<int64_t> markTile(const std::optional<QPoint>& pixel);

    /// In this widget's pixels.
    QRectF pixelsOf(int64_t tile) const;

Q_SIGNALS:
    void viewportChanged();
    /// The mouse is on a cell of a tile, or with no `cell` the keyboard's cursor is on the tile.
    void pointed(std::optional<int64_t> tile, const tg::CellRect& cell);
    void opened(int64_t tile);

protected:
    void redrawNow() override;
    void drawOver(QPainter& painter) const override;
    void drawMarks(QPainter& painter) const override;

    void resizeEvent(QResizeEvent* event) override;
    void wheelEvent(QWheelEvent* event) override;
    void mousePressEvent(QMouseEvent* event) override;
    void mouseMoveEvent(QMouseEvent* event) override;
    void mouseReleaseEvent(QMouseEvent* event) override;
    void leaveEvent(QEvent* event) override;
    void keyPressEvent(QKeyEvent* event) override;

private:
    void drawPicture(QPainter& painter, const QImage& image) const;
    void drawRings(QPainter& painter) const;
    void drawIndices(QPainter& painter) const;
    QFont indexFont() const;
    /// The width that indices beside the rows take, in the screen's pixels.
    int64_t gutter() const;
    std::optional<int64_t> tileAt(QPointF pixel) const;
    /// The cursor if it is in sight, and otherwise a tile in the middle.
    int64_t focusTile() const;
    void viewportMoved();
    void pointAt(QPointF pixel);
    void moveCursor(int64_t tile);

    MontageSpec m_spec;
    TileViewport m_viewport;
    std::shared_ptr<const MontagePicture> m_picture;
    /// It only grows: the scale follows the tiles in sight, which follow the room that it leaves.
    int m_scaleRoom = 0;
    Ruler m_ruler;
    /// That of coordinates only grows too, since those that are read follow the tiles in sight.
    int m_captionWidth = 0;
    std::optional<int64_t> m_cursor;
    std::optional<int64_t> m_hovered;
    /// Where the button went down, while it is down.
    std::optional<QPointF> m_pressedPixel;
    int64_t m_pressedTop = 0;
    bool m_isDragging = false;
};

} // namespace tg::ui
