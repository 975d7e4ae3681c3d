#include "ui/views/map/map_canvas.h"

#include "core/samples/map/sample_colours.h"
#include "ui/widgets/samples/sample_grid.h"

#include <QPainter>

namespace tg::ui {
namespace {

QPointF toQPoint(PlanePoint point) {
    return {point.x, point.y};
}

void drawCrossOver(QPainter& painter, const QRect& area, const QPalette& palette) {
    QColor veil = palette.color(QPalette::Base);
    veil.setAlpha(150);
    painter.fillRect(area, veil);
    painter.setPen(palette.color(QPalette::Text));
    painter.drawLine(area.topLeft(), area.bottomRight());
    painter.drawLine(area.bottomLeft(), area.topRight());
}

} // namespace

MapCanvas::MapCanvas(JobRunner& jobs, PointDetails& details)
    : m_details(details), m_rendering(jobs), m_picking(jobs) {
    setObjectName("mapCanvas");
    setAccessibleName(tr("Map of the samples"));
    setFocusPolicy(Qt::StrongFocus);
    setMouseTracking(true);
    setAttribute(Qt::WA_OpaquePaintEvent);
    connect(&details, &PointDetails::arrived, this, [this] {
        placeTiles();
        followPointer();
    });
}

void MapCanvas::setCloud(std::shared_ptr<const PointCloud> cloud) {
    if (cloud == m_cloud)
        return;
    m_cloud = std::move(cloud);
    render();
}

void MapCanvas::setColours(std::shared_ptr<const std::vector<Rgb>> colours) {
    m_colours = std::move(colours);
    render();
}

void MapCanvas::setMarks(std::shared_ptr<const PointMarks> marks, int64_t selected) {
    m_marks = std::move(marks);
    m_selected = selected;
    if (!isLassoUnderWay() && !m_picking.isRunning())
        m_lasso.clear();
    render();
}

void MapCanvas::setCurrent(std::optional<int32_t> point) {
    m_current = point;
    update();
}

void MapCanvas::setZoom(const Zoom& zoom) {
    const auto within = [](double value, double least, double most) {
        return std::clamp(std::isnan(value) ? 0 : value, least, most);
    };
    m_zoom = {within(zoom.factor, leastZoom, mostZoom), within(zoom.row, -1, 1), within(zoom.column, -1, 1)};
    render();
}

PlaneView MapCanvas::viewOf(const PointCloud& cloud) const {
    // A thumbnail at the edge stays whole.
    const int margin = m_details.hasImages() ? m_details.tileSide() + 6 : 20;
    const PlanePoint low = cloud.low();
    const PlanePoint high = cloud.high();
    const double side = cloud.side();
    const double fitting =
        std::min(std::max(width() - 2 * margin, 1) / std::max(high.x - low.x, side / 100),
                 std::max(height() - 2 * margin, 1) / std::max(high.y - low.y, side / 100));
    const double scale = fitting * m_zoom.factor;
    return {scale,
            {width() / 2.0 - ((low.x + high.x) / 2 + m_zoom.column * side) * scale,
             height() / 2.0 + ((low.y + high.y) / 2 - m_zoom.row * side) * scale}};
}

std::optional<QPointF> MapCanvas::pixelOf(int32_t point) const {
    const PointCloud* cloud = m_frame ? m_frame->request.cloud.get() : nullptr;
    const std::optional<PlanePoint> place =
        cloud && point < cloud->count() ? cloud->placeOf(point) : std::nullopt;
    return place ? std::optional(toQPoint(view().pixelOf(*place))) : std::nullopt;
}

PointRequest MapCanvas::nextRequest() const {
    // The points stand still for a lasso, though UMAP goes on.
    const auto& cloud = m_frame && (isLassoUnderWay() || !m_lasso.empty()) ? m_frame->request.cloud : m_cloud;
    const double ratio = devicePixelRatioF();
    const PlaneView own = viewOf(*cloud);
    const double area = static_cast<double>(width()) * height();
    // It grows more slowly than the room that each point has, since points gather in clusters.
    const double dot = 0.85 * std::pow(area * m_zoom.factor * m_zoom.factor /
                                           static_cast<double>(std::max<int64_t>(cloud->placed(), 1)),
                                       0.38);
    const int tile = m_details.hasImages() ? m_details.tileSide() + 4 : m_details.hasTokens() ? 36 : 0;
    constexpr double mostTiles = 2000;
    return {.cloud = cloud,
            .colours = m_colours,
            .marks = m_marks,
            .stack = m_frame ? m_frame->picture.stack : nullptr,
            .width = std::max(1, qCeil(width() * ratio)),
            .height = std::max(1, qCeil(height() * ratio)),
            .view = {own.scale * ratio, {own.origin.x * ratio, own.origin.y * ratio}},
            .dot = std::max(1, qRound(std::min(dot, 8.0) * ratio)),
            .ring = std::max(1, qRound(ratio)),
            .background = palette().color(QPalette::Base).rgb(),
            .ink = palette().color(QPalette::Text).rgb(),
            .plain = classColour(0),
            .fadesOthers = m_selected > 1 || !m_lasso.empty(),
            .lasso = m_lasso,
            .lassoAdds = m_lassoAdds,
            .mostListed = tile > 0 ? static_cast<int64_t>(std::min(2 * area / (tile * tile), mostTiles)) : 0};
}

void MapCanvas::render() {
    update();
    if (!m_cloud || !m_marks || !m_colours || std::ssize(*m_marks) != m_cloud->count() ||
        (!m_colours->empty() && m_colours->size() != m_marks->size()))
        return forgetFrame();
    // A frame under way is left to finish: were each move of the mouse to cancel it, none might.
    m_isOutdated = m_rendering.isRunning();
    if (m_isOutdated)
        return;
    const auto paint = [request = nextRequest()](Job& job) {
        return std::make_shared<Frame>(Frame{request, paintPoints(request, job)});
    };
    m_rendering.start({}, paint, [this](const Result<std::shared_ptr<Frame>>& frame) {
        if (!frame) {
            Q_EMIT failed(frame.error());
            return;
        }
        // One that was begun before the lasso may have other points than the user is drawing around.
        if (m_frame && isLassoUnderWay() && m_frame->request.cloud != (*frame)->request.cloud)
            return render();
        m_frame = *frame;
        if (m_isOutdated)
            render();
        placeTiles();
        followPointer();
    });
}

void MapCanvas::forgetFrame() {
    m_rendering.cancel();
    m_picking.cancel();
    m_frame = nullptr;
    m_isOutdated = false;
    m_tiles.clear();
    m_lasso.clear();
    m_drag.reset();
    followPointer();
}

QRect MapCanvas::rectOf(const Tile& tile) const {
    // After a deep zoom, that of an old frame may lie further off than an int can tell.
    const QPointF centre = *pixelOf(tile.point);
    const auto near = [](double place) { return qRound(std::clamp(place, -1e6, 1e6)); };
    return {QPoint(near(centre.x() - tile.size.width() / 2.0), near(centre.y() - tile.size.height() / 2.0)),
            tile.size};
}

void MapCanvas::placeTiles() {
    m_tiles.clear();
    if (!m_frame)
        return;
    const std::vector<int32_t>& listed = m_frame->picture.listed;
    const bool hasRoom = std::ssize(listed) < m_frame->request.mostListed / 16;
    const int side = m_details.hasImages() ? m_details.tileSide() * (hasRoom ? 2 : 1) + 4 : 0;
    const QFontMetrics metrics = fontMetrics();
    std::vector<QRect> taken;
    for (const int32_t point : listed) {
        Tile tile{point, {side, side}};
        if (const QString token = side > 0 ? QString() : m_details.tokenOf(point); !token.isEmpty())
            tile.size = {std::min(metrics.horizontalAdvance(token), 10 * metrics.height()) + 8,
                         metrics.height() + 4};
        const QRect area = rectOf(tile);
        if (area.isEmpty() ||
            std::ranges::any_of(taken, [&](const QRect& other) { return other.intersects(area); }))
            continue;
        taken.push_back(area);
        m_tiles.push_back(tile);
    }
}

void MapCanvas::followPointer() {
    m_hovered = m_pointer && !(m_drag && m_drag->hasMoved) ? pointAt(*m_pointer) : std::nullopt;
    // A token's width is not known until it has been read.
    std::vector<int32_t> wanted =
        m_frame && !m_details.hasImages() ? m_frame->picture.listed : std::vector<int32_t>();
    if (m_details.hasImages())
        std::ranges::transform(m_tiles, std::back_inserter(wanted), &Tile::point);
    m_details.setPixelRatio(devicePixelRatioF());
    m_details.want(m_hovered, std::move(wanted));
    const QString text = m_hovered ? m_details.linesOf(*m_hovered).join(u" · "_qs) : QString();
    if (std::exchange(m_readout, text) != text)
        Q_EMIT readout(text);
    update();
}

void MapCanvas::changeEvent(QEvent* event) {
    if (event->type() == QEvent::PaletteChange)
        render();
}

void MapCanvas::paintEvent(QPaintEvent*) {
    QPainter painter(this);
    painter.fillRect(rect(), palette().base());
    if (!m_frame)
        return;
    const PointRequest& drawn = m_frame->request;
    const PlaneView now = view();
    const double ratio = devicePixelRatioF();
    QImage image(reinterpret_cast<uchar*>(m_frame->picture.image.pixels().data()), drawn.width, drawn.height,
                 QImage::Format_RGB32);
    image.setDevicePixelRatio(ratio);
    const double stretch = now.scale / drawn.view.scale;
    const QRectF target(toQPoint(now.pixelOf(drawn.view.placeAt({}))), QSizeF(image.size()) * stretch);
    if (isExact())
        painter.drawImage(0, 0, image);
    else if (stretch < 64 && target.intersects(rect()))
        painter.drawImage(target, image);
    drawTiles(painter);

    painter.setRenderHint(QPainter::Antialiasing);
    const auto encircle = [&](std::optional<int32_t> point, QPalette::ColorRole colour) {
        const std::optional<QPointF> centre = point ? pixelOf(*point) : std::nullopt;
        if (!centre || !QRectF(rect()).contains(*centre))
            return;
        painter.setPen(QPen(palette().color(colour), 2));
        const double radius = drawn.dot / ratio / 2 + 5;
        if (const auto tile = std::ranges::find(m_tiles, *point, &Tile::point); tile != m_tiles.end())
            painter.drawRect(rectOf(*tile).adjusted(-2, -2, 2, 2));
        else
            painter.drawEllipse(*centre, radius, radius);
    };
    encircle(m_hovered, QPalette::Highlight);
    encircle(m_current, QPalette::Text);
    if (isLassoUnderWay() && m_lasso.size() > 1) {
        QPolygonF outline;
        for (const PlanePoint& corner : m_lasso)
            outline << toQPoint(now.pixelOf(corner));
        painter.setPen(QPen(palette().color(QPalette::Text), 0));
        painter.drawPolyline(outline);
        painter.setPen(QPen(palette().color(QPalette::Text), 0, Qt::DashLine));
        painter.drawLine(outline.back(), outline.front());
    }
    painter.setRenderHint(QPainter::Antialiasing, false);
    if (m_hovered && m_pointer)
        drawCard(painter);
}

void MapCanvas::drawTiles(QPainter& painter) const {
    const PointRequest& drawn = m_frame->request;
    for (const Tile& tile : m_tiles) {
        const QImage picture = m_details.pictureOf(tile.point);
        if (m_details.hasImages() && picture.isNull())
            continue;
        const QRect area = rectOf(tile);
        const QRect inner = area.adjusted(2, 2, -2, -2);
        const uint8_t mark = (*drawn.marks)[tile.point];
        const bool isSelected = (mark & PointMark::selected) != 0;
        painter.fillRect(area, QColor(drawn.colours->empty() ? drawn.plain : (*drawn.colours)[tile.point]));
        painter.fillRect(inner, isSelected ? palette().highlight() : palette().base());
        if (picture.isNull()) {
            painter.setPen(palette().color(isSelected ? QPalette::HighlightedText : QPalette::Text));
            painter.drawText(
                inner, Qt::AlignCenter,
                fontMetrics().elidedText(m_details.tokenOf(tile.point), Qt::ElideRight, inner.width()));
        } else {
            drawFitted(painter, inner, picture);
        }
        if ((mark & PointMark::excluded) != 0)
            drawCrossOver(painter, inner, palette());
        QColor veil = palette().color(isSelected ? QPalette::Highlight : QPalette::Base);
        veil.setAlpha(isSelected ? 70 : 130);
        if (isSelected ? !picture.isNull() : drawn.fadesOthers)
            painter.fillRect(area, veil);
    }
}

void MapCanvas::drawCard(QPainter& painter) const {
    constexpr int padding = 6;
    constexpr int gap = 14;
    const QStringList lines = m_details.linesOf(*m_hovered);
    const QFontMetrics metrics = fontMetrics();
    const int side = m_details.hasImages() ? PointDetails::pictureSide : 0;
    int inner = side;
    for (const QString& line : lines)
        inner = std::max(inner, std::min(metrics.horizontalAdvance(line) + 2, 16 * metrics.height()));
    QRect card(m_pointer->toPoint() + QPoint(gap, gap),
               QSize(inner, side + static_cast<int>(lines.size()) * metrics.height()) +
                   QSize(2 * padding, 2 * padding));
    if (card.right() >= width())
        card.moveLeft(std::max(0, card.left() - 2 * gap - card.width()));
    if (card.bottom() >= height())
        card.moveTop(std::max(0, card.top() - 2 * gap - card.height()));
    painter.fillRect(card, palette().window());
    painter.setPen(palette().color(QPalette::PlaceholderText));
    painter.drawRect(card.adjusted(0, 0, -1, -1));
    QRect room(card.left() + padding, card.top() + padding, inner, side);
    if (const QImage picture = m_details.pictureOf(*m_hovered); !picture.isNull())
        drawFitted(painter, room, picture);
    room.setRect(room.left(), room.top() + side + (side > 0 ? 2 : 0), inner, metrics.height());
    painter.setPen(palette().color(QPalette::WindowText));
    for (const QString& line : lines) {
        painter.drawText(room, Qt::AlignVCenter, metrics.elidedText(line, Qt::ElideMiddle, inner));
        room.translate(0, metrics.height());
    }
}

} // namespace tg::ui
