#include "ui/views/montage/montage_canvas.h"

#include "ui/state/axis_text.h"
#include <QApplication>
#include <QMouseEvent>
#include <QPainter>
#include <QtMath>

namespace tg::ui {

MontageCanvas::MontageCanvas() {
    setObjectName("tiles");
    setAccessibleName(tr("Tiles"));
}

void MontageCanvas::setTiles(const MontageSpec& spec) {
    const bool isAlike = spec.indices().count == m_spec.indices().count && spec.tileAxis == m_spec.tileAxis &&
                         spec.plane.allCells() == m_spec.plane.allCells();
    // Only while scrubbing does the last picture stay until the next one comes.
    if (!isAlike || spec.indices() != m_spec.indices())
        m_picture = nullptr;
    m_spec = spec;
    if (!isAlike) {
        m_cursor = m_hovered = std::nullopt;
        m_scaleRoom = 0;
        m_viewport.reset();
    }
    viewportMoved();
}

void MontageCanvas::setRuler(const Ruler& ruler) {
    if (std::exchange(m_ruler, ruler) == ruler)
        return;
    const QFontMetrics metrics(indexFont());
    const int width =
        std::min(metrics.horizontalAdvance(followedByUnit(ruler.longestLabel(), ruler.unit) + "0"),
                 9 * metrics.height());
    m_captionWidth = ruler.shown() ? std::max(m_captionWidth, width) : 0;
    viewportMoved();
}

QString MontageCanvas::captionOf(int64_t tile) const {
    return m_ruler.showsIndices() ? QString::number(m_spec.indices().at(tile))
                                  : m_ruler.labelWithUnitAt(tile);
}

void MontageCanvas::setPicture(std::shared_ptr<const MontagePicture> picture) {
    m_picture = std::move(picture);
    viewportMoved();
}

void MontageCanvas::viewportMoved() {
    redrawNow();
    Q_EMIT viewportChanged();
}

QFont MontageCanvas::indexFont() const {
    QFont small = font();
    small.setPointSizeF(small.pointSizeF() * 0.85);
    return small;
}

int64_t MontageCanvas::gutter() const {
    return m_viewport.layout().caption > 0 ? 0 : m_viewport.page().label.width;
}

void MontageCanvas::redrawNow() {
    const bool hasScale = m_picture && m_picture->request.isShared && m_spec.plane.channelAxis == noAxis;
    const auto scale = hasScale ? std::optional(m_picture->scale) : std::nullopt;
    m_scaleRoom = std::max(m_scaleRoom, plot().roomFor(scale));
    const QRect room = rect().adjusted(6, 8, m_spec.plane.channelAxis == noAxis ? -m_scaleRoom : -6, -8);

    const double ratio = devicePixelRatioF();
    const auto onScreen = [ratio](int pixels) { return std::max<int64_t>(1, qFloor(pixels * ratio)); };
    const Range indices = m_spec.indices();
    const QFontMetrics metrics(indexFont());
    const QString longest = QString::number(std::max(indices.start, indices.at(indices.count - 1)));
    m_viewport.setPage({indices.count,
                        m_spec.plane.allCells(),
                        {onScreen(room.width()), onScreen(room.height())},
                        {onScreen(std::max(m_captionWidth, metrics.horizontalAdvance(longest)) + 5),
                         onScreen(metrics.height())}},
                       onScreen(42));

    const MontageLayout& layout = m_viewport.layout();
    const auto inWidget = [ratio](int64_t pixels, int most) {
        return static_cast<int>(std::min<double>(most, std::ceil(static_cast<double>(pixels) / ratio)));
    };
    QRect used(0, 0, inWidget(gutter() + layout.width(), room.width()),
               inWidget(layout.height(), room.height()));
    used.moveTopLeft(room.topLeft() +
                     QPoint((room.width() - used.width()) / 2, (room.height() - used.height()) / 2));
    plot().showFrame(used, scale);
}

QRectF MontageCanvas::pixelsOf(int64_t tile) const {
    const MontageLayout& layout = m_viewport.layout();
    const auto inWidget = [this](int64_t x, int64_t y) {
        return QPointF(static_cast<double>(x), static_cast<double>(y)) / devicePixelRatioF();
    };
    const QPointF corner =
        area().topLeft() + inWidget(gutter() + layout.leftOf(tile), layout.topOf(tile) - m_viewport.top());
    return {corner, corner + inWidget(layout.tile.width, layout.tile.height)};
}

void MontageCanvas::drawOver(QPainter& painter) const {
    if (m_spec.plane.box.empty())
        return;
    if (m_picture)
        drawPicture(painter, m_picture->image);
    drawIndices(painter);
}

void MontageCanvas::drawPicture(QPainter& painter, const QImage& image) const {
    const MontageLayout& painted = m_picture->request.layout;
    const Range& tiles = m_picture->tiles->positions;
    if (painted == m_viewport.layout()) {
        const QRect source = image.rect().adjusted(0, static_cast<int>(painted.caption), 0, 0);
        drawPixels(painter, {pixelsOf(tiles.start).topLeft(), QSizeF(source.size()) / devicePixelRatioF()},
                   image, source);
        return;
    }
    // Until they are painted at the new size, the old tiles are moved and stretched.
    constexpr int64_t mostMoved = 5000;
    const Range inSight = m_viewport.tilesInSight();
    const int64_t first = std::max(tiles.start, inSight.start);
    const int64_t end = std::min({tiles.at(tiles.count), inSight.at(inSight.count), first + mostMoved});
    for (int64_t tile = first; tile < end; ++tile)
        painter.drawImage(pixelsOf(tile), image,
                          QRect(static_cast<int>(painted.leftOf(tile - tiles.start)),
                                static_cast<int>(painted.topOf(tile - tiles.start)),
                                static_cast<int>(painted.tile.width), static_cast<int>(painted.tile.height)));
}

void MontageCanvas::drawIndices(QPainter& painter) const {
    if (m_spec.tileAxis == noAxis)
        return;
    const MontageLayout& layout = m_viewport.layout();
    const Range inSight = m_viewport.tilesInSight();
    const double height = QFontMetrics(indexFont()).height();
    painter.setFont(indexFont());
    painter.setPen(palette().placeholderText().color());
    // Without captions, an index stands beside the first tile of each row that has room for one.
    const int64_t step =
        layout.caption > 0 ? 1 : layout.columns * divideUp(m_viewport.page().label.height, layout.rowPitch());
    for (int64_t tile = inSight.start / step * step; tile < inSight.at(inSight.count); tile += step) {
        const QRectF place = pixelsOf(tile);
        const int room = std::max(m_captionWidth, layout.caption > 0 ? qFloor(place.width()) : 0);
        const QString index = m_ruler.shown()
                                  ? painter.fontMetrics().elidedText(captionOf(tile), Qt::ElideMiddle, room)
                                  : captionOf(tile);
        if (layout.caption > 0)
            painter.drawText(QRectF(place.left(), place.top() - height, place.width(), height), Qt::AlignLeft,
                             index);
        else if (const QRectF beside(area().left(), place.top(), place.left() - area().left() - 4, height);
                 area().contains(beside))
            painter.drawText(beside, Qt::AlignRight | Qt::TextDontClip, index);
    }
}

void MontageCanvas::drawRings(QPainter& painter) const {
    const CellRect all = m_spec.plane.allCells();
    for (const auto& [number, cells] : m_picture->outliers) {
        const QRectF tile = pixelsOf(m_picture->tiles->positions.start + number);
        const double width = tile.width() / static_cast<double>(all.columns);
        const double height = tile.height() / static_cast<double>(all.rows);
        drawRing(painter,
                 {tile.left() + width * static_cast<double>(cells.column),
                  tile.top() + height * static_cast<double>(cells.row),
                  width * static_cast<double>(cells.columns), height * static_cast<double>(cells.rows)});
    }
    if (!m_picture->nonFinite.isNull())
        drawPicture(painter, m_picture->nonFinite);
}

void MontageCanvas::drawMarks(QPainter& painter) const {
    if (m_picture)
        drawRings(painter);
    for (const auto& [tile, colour] : {std::pair(m_hovered, Qt::white), std::pair(m_cursor, Qt::yellow)}) {
        if (tile && pixelsOf(*tile).intersects(area()))
            drawOutline(painter, pixelsOf(*tile).adjusted(0, 0, -1, -1), colour);
    }
}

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
        if (m_picture && m_picture->rowsRunUpward)
            cell.row = cells.rows - 1 - cell.row;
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

std::optional<int64_t> MontageCanvas::markTile(const std::optional<QPoint>& pixel) {
    m_cursor = pixel ? tileAt(*pixel) : focusTile();
    redrawNow();
    return m_cursor;
}

void MontageCanvas::mousePressEvent(QMouseEvent* event) {
    if (event->button() == Qt::RightButton)
        return;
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
        m_cursor = tile; // So that the user finds the tile again on coming back.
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
