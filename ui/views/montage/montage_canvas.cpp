#include "ui/views/montage/montage_canvas.h"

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
                        {onScreen(metrics.horizontalAdvance(longest) + 5), onScreen(metrics.height())}},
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
        drawPicture(painter);
    drawIndices(painter);
}

void MontageCanvas::drawPicture(QPainter& painter) const {
    const QImage& image = m_picture->image;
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
        const QString index = QString::number(m_spec.indices().at(tile));
        if (layout.caption > 0)
            painter.drawText(QRectF(place.left(), place.top() - height, place.width(), height), Qt::AlignLeft,
                             index);
        else if (const QRectF beside(area().left(), place.top(), place.left() - area().left() - 4, height);
                 area().contains(beside))
            painter.drawText(beside, Qt::AlignRight | Qt::TextDontClip, index);
    }
}

void MontageCanvas::drawMarks(QPainter& painter) const {
    for (const auto& [tile, colour] : {std::pair(m_hovered, Qt::white), std::pair(m_cursor, Qt::yellow)}) {
        if (tile && pixelsOf(*tile).intersects(area()))
            drawOutline(painter, pixelsOf(*tile).adjusted(0, 0, -1, -1), colour);
    }
}

} // namespace tg::ui
