#include "ui/views/montage/montage_canvas.h"

#include <QApplication>
#include <QMouseEvent>

// How MontageCanvas answers the mouse and the keyboard.
namespace tg::ui {

void MontageCanvas::scrollTo(int64_t top) {
    m_viewport.scrollTo(top);
    viewportMoved();
}

void MontageCanvas::zoom(double factor) {
    m_viewport.zoom(factor, focusTile());
    viewportMoved();
}

void MontageCanvas::setZoom(const Zoom& zoom) {
    m_viewport.setState(zoom);
    viewportMoved();
}

int64_t MontageCanvas::focusTile() const {
    const Range inSight = m_viewport.tilesInSight();
    if (m_cursor >= inSight.start && m_cursor < inSight.at(inSight.count))
        return m_cursor.value_or(0);
    return m_viewport.top() == 0 ? 0 : inSight.at(inSight.count / 2);
}

std::optional<int64_t> MontageCanvas::tileAt(QPointF pixel) const {
    const QPointF inside = (pixel - area().topLeft()) * devicePixelRatioF();
    if (!area().contains(pixel))
        return std::nullopt;
    return m_viewport.layout().tileAt(static_cast<int64_t>(inside.x()) - gutter(),
                                      static_cast<int64_t>(inside.y()) + m_viewport.top());
}

void MontageCanvas::pointAt(QPointF pixel) {
    const std::optional<int64_t> tile = tileAt(pixel);
    CellRect cell;
    if (tile && pixelsOf(*tile).contains(pixel)) {
        const QRectF place = pixelsOf(*tile);
        const auto along = [](double fraction, int64_t count) {
            return std::min(count - 1, static_cast<int64_t>(fraction * static_cast<double>(count)));
        };
        const CellRect& cells = m_viewport.page().cells;
        // By the middle of the pixel, as the picture is painted.
        cell = {along((pixel.y() + 0.5 - place.top()) / place.height(), cells.rows),
                along((pixel.x() + 0.5 - place.left()) / place.width(), cells.columns), 1, 1};
    }
    if (std::exchange(m_hovered, tile) != tile) {
        setCursor(tile ? Qt::PointingHandCursor : Qt::ArrowCursor);
        redrawNow();
    }
    Q_EMIT pointed(tile, cell);
}

void MontageCanvas::moveCursor(int64_t tile) {
    m_cursor = std::clamp<int64_t>(tile, 0, m_viewport.layout().tiles - 1);
    m_hovered.reset();
    m_viewport.reveal(*m_cursor);
    viewportMoved();
    Q_EMIT pointed(m_cursor, {});
}

void MontageCanvas::resizeEvent(QResizeEvent*) {
    viewportMoved();
}

void MontageCanvas::wheelEvent(QWheelEvent* event) {
    const double notches = event->angleDelta().y() / 120.0;
    if (event->modifiers().testFlag(Qt::ControlModifier) && notches != 0)
        m_viewport.zoom(std::pow(1.2, notches), tileAt(event->position()).value_or(focusTile()));
    else
        m_viewport.scrollTo(m_viewport.top() - std::llround(notches * 90 * devicePixelRatioF()));
    viewportMoved();
    pointAt(event->position());
}

void MontageCanvas::mousePressEvent(QMouseEvent* event) {
    m_pressedPixel = event->position();
    m_pressedTop = m_viewport.top();
    m_isDragging = false;
}

void MontageCanvas::mouseMoveEvent(QMouseEvent* event) {
    if (m_pressedPixel) {
        const QPointF moved = event->position() - *m_pressedPixel;
        m_isDragging |= moved.manhattanLength() >= QApplication::startDragDistance();
        if (m_isDragging)
            scrollTo(m_pressedTop - std::llround(moved.y() * devicePixelRatioF()));
    }
    pointAt(event->position());
}

void MontageCanvas::mouseReleaseEvent(QMouseEvent* event) {
    const bool isClick = std::exchange(m_pressedPixel, std::nullopt) && !m_isDragging;
    if (const auto tile = tileAt(event->position()); tile && isClick && event->button() == Qt::LeftButton) {
        m_cursor = tile; // It shows the way on coming back.
        Q_EMIT opened(*tile);
    }
}

void MontageCanvas::leaveEvent(QEvent*) {
    pointAt({-1, -1});
}

void MontageCanvas::keyPressEvent(QKeyEvent* event) {
    const MontageLayout& layout = m_viewport.layout();
    const int64_t page =
        layout.columns * std::max<int64_t>(1, m_viewport.page().room.height / layout.rowPitch());
    const std::map<int, int64_t> steps{{Qt::Key_Left, -1},
                                       {Qt::Key_Right, 1},
                                       {Qt::Key_Up, -layout.columns},
                                       {Qt::Key_Down, layout.columns},
                                       {Qt::Key_PageUp, -page},
                                       {Qt::Key_PageDown, page}};
    const int key = event->key();
    const int64_t from = focusTile();
    if (const auto step = steps.find(key); step != steps.end()) {
        // The first arrow only brings the cursor into sight.
        moveCursor(m_cursor == from || std::abs(step->second) == page ? from + step->second : from);
    } else if (key == Qt::Key_Home || key == Qt::Key_End) {
        moveCursor(key == Qt::Key_Home ? 0 : layout.tiles);
    } else if (key == Qt::Key_Return || key == Qt::Key_Enter || key == Qt::Key_Space) {
        if (m_cursor == from)
            Q_EMIT opened(from);
        else
            moveCursor(from);
    } else if (key == Qt::Key_Plus || key == Qt::Key_Equal || key == Qt::Key_Minus) {
        zoom(key == Qt::Key_Minus ? 0.5 : 2);
    } else if (key == Qt::Key_0) {
        setZoom({});
    } else if (key == Qt::Key_Escape) {
        m_cursor.reset();
        redrawNow();
    } else {
        QWidget::keyPressEvent(event);
    }
}

} // namespace tg::ui
