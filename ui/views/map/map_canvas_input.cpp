#include "ui/views/map/map_canvas.h"

#include <QMouseEvent>

namespace tg::ui {

void MapCanvas::setLassoing(bool isLassoing) {
    m_isLassoing = isLassoing;
    setCursor(isLassoing ? Qt::CrossCursor : Qt::ArrowCursor);
}

std::optional<int32_t> MapCanvas::pointAt(const QPointF& pixel) const {
    if (!m_frame)
        return std::nullopt;
    const PointRequest& drawn = m_frame->request;
    const PlanePoint there = drawn.view.pixelOf(view().placeAt({pixel.x(), pixel.y()}));
    const auto tile = std::ranges::find_if(
        m_tiles, [&](const Tile& each) { return rectOf(each).contains(pixel.toPoint()); });
    std::optional<int32_t> point;
    if (tile != m_tiles.end())
        point = tile->point;
    else if (there.x >= 0 && there.x < drawn.width && there.y >= 0 && there.y < drawn.height)
        point =
            m_frame->picture.pointNear(static_cast<int>(there.x), static_cast<int>(there.y), 6 * drawn.ring);
    // The frame may be older than the filter.
    return point && ((*m_marks)[*point] & PointMark::shown) != 0 ? point : std::nullopt;
}

void MapCanvas::zoomAround(const QPointF& pixel, double factor) {
    if (!m_frame)
        return;
    const double before = view().scale * m_frame->request.cloud->side();
    const double next = std::clamp(m_zoom.factor * factor, leastZoom, mostZoom);
    const QPointF moved = (pixel - QRectF(rect()).center()) * ((1 - m_zoom.factor / next) / before);
    setZoom({next, m_zoom.row + moved.y(), m_zoom.column + moved.x()});
    Q_EMIT zoomChanged();
}

void MapCanvas::panBy(const QPointF& pixels) {
    const double side = view().scale * m_frame->request.cloud->side();
    setZoom({m_zoom.factor, m_zoom.row - pixels.y() / side, m_zoom.column - pixels.x() / side});
    Q_EMIT zoomChanged();
}

void MapCanvas::mousePressEvent(QMouseEvent* event) {
    if (!m_frame || m_drag)
        return;
    if (event->button() == Qt::RightButton) {
        const std::optional<int32_t> point = pointAt(event->position());
        if (point)
            Q_EMIT picked({*point},
                          ((*m_marks)[*point] & PointMark::selected) != 0 ? Pick::Add : Pick::Replace, point);
    } else if (event->button() == Qt::LeftButton || event->button() == Qt::MiddleButton) {
        const bool isLasso =
            event->button() == Qt::LeftButton &&
            (m_isLassoing || event->modifiers().testAnyFlags(Qt::ShiftModifier | Qt::ControlModifier));
        m_drag = Drag{isLasso ? Drag::Kind::Lasso : Drag::Kind::Pan, event->button(), event->position()};
    }
}

void MapCanvas::mouseMoveEvent(QMouseEvent* event) {
    const QPointF pixel = event->position();
    m_pointer = pixel;
    // Its release went elsewhere, as to a menu.
    if (m_drag && !event->buttons().testFlag(m_drag->button))
        dropDrag();
    if (m_drag && (m_drag->hasMoved || (pixel - m_drag->last).manhattanLength() > 4)) {
        const QPointF last = std::exchange(m_drag->last, pixel);
        const bool begins = !std::exchange(m_drag->hasMoved, true);
        if (m_drag->kind == Drag::Kind::Pan) {
            panBy(pixel - last);
        } else {
            if (begins)
                m_lasso = {view().placeAt({last.x(), last.y()})};
            m_lasso.push_back(view().placeAt({pixel.x(), pixel.y()}));
            m_lassoAdds = event->modifiers().testFlag(Qt::ControlModifier);
            render();
        }
    }
    followPointer();
}

void MapCanvas::mouseReleaseEvent(QMouseEvent* event) {
    if (!m_drag || event->button() != m_drag->button)
        return;
    const Drag drag = *std::exchange(m_drag, std::nullopt);
    if (drag.hasMoved && drag.kind == Drag::Kind::Lasso) {
        m_lassoAdds |= event->modifiers().testFlag(Qt::ControlModifier);
        m_lasso.push_back(view().placeAt({event->position().x(), event->position().y()}));
        closeLasso();
    } else if (!drag.hasMoved && drag.button == Qt::LeftButton) {
        const std::optional<int32_t> point = pointAt(drag.last);
        const Pick how = event->modifiers().testFlag(Qt::ControlModifier) ? Pick::Toggle
                         : event->modifiers().testFlag(Qt::ShiftModifier) ? Pick::Add
                                                                          : Pick::Replace;
        Q_EMIT picked(point ? std::vector{*point} : std::vector<int32_t>(), how, point);
    }
    render();
}

void MapCanvas::mouseDoubleClickEvent(QMouseEvent* event) {
    const std::optional<int32_t> point = pointAt(event->position());
    if (!point || event->button() != Qt::LeftButton || event->modifiers() != Qt::NoModifier)
        return mousePressEvent(event);
    Q_EMIT opened(*point);
}

void MapCanvas::dropDrag() {
    m_drag.reset();
    m_lasso.clear();
    render();
}

void MapCanvas::closeLasso() {
    const auto find = [cloud = m_frame->request.cloud, marks = m_marks, lasso = m_lasso](Job& job) {
        return cloud->shownInside(lasso, *marks, job);
    };
    m_picking.start({}, find, [this, adds = m_lassoAdds](const Result<std::vector<int32_t>>& points) {
        if (points)
            Q_EMIT picked(*points, adds ? Pick::Add : Pick::Replace, std::nullopt);
        else
            Q_EMIT failed(points.error());
    });
}

void MapCanvas::leaveEvent(QEvent*) {
    m_pointer.reset();
    followPointer();
}

void MapCanvas::wheelEvent(QWheelEvent* event) {
    zoomAround(event->position(), std::pow(2, event->angleDelta().y() / 240.0));
}

void MapCanvas::step(const QPointF& direction, bool extends) {
    const std::optional<PlanePoint> place =
        m_current ? m_frame->request.cloud->placeOf(*m_current) : std::nullopt;
    const auto find = [cloud = m_frame->request.cloud, marks = m_marks,
                       from = place.value_or(view().placeAt({width() / 2.0, height() / 2.0})),
                       way = place ? PlanePoint{direction.x(), -direction.y()} : PlanePoint(),
                       // In a crowd, a step that is too short to see would lead nowhere.
                       least = 2 / view().scale](Job&) { return cloud->nextShown(from, way, least, *marks); };
    m_picking.start({}, find, [this, extends](const Result<std::optional<int32_t>>& found) {
        const std::optional<QPointF> pixel = found && *found ? pixelOf(**found) : std::nullopt;
        if (!pixel)
            return;
        if (!QRectF(rect()).adjusted(8, 8, -8, -8).contains(*pixel))
            panBy(QRectF(rect()).center() - *pixel);
        Q_EMIT picked({**found}, extends ? Pick::Add : Pick::Replace, *found);
    });
}

void MapCanvas::keyPressEvent(QKeyEvent* event) {
    const int key = event->key();
    const auto along = [&](int back, int on) { return key == on ? 1 : key == back ? -1 : 0; };
    const QPointF direction(along(Qt::Key_Left, Qt::Key_Right), along(Qt::Key_Up, Qt::Key_Down));
    if (!m_frame || event->modifiers().testFlag(Qt::AltModifier)) {
        event->ignore();
    } else if (!direction.isNull() && event->modifiers().testFlag(Qt::ControlModifier)) {
        panBy(direction * -std::min(width(), height()) / 8);
    } else if (!direction.isNull()) {
        step(direction, event->modifiers().testFlag(Qt::ShiftModifier));
    } else if (key == Qt::Key_Plus || key == Qt::Key_Equal || key == Qt::Key_Minus) {
        const std::optional<QPointF> current = m_current ? pixelOf(*m_current) : std::nullopt;
        const QRectF all = rect();
        zoomAround(current && all.contains(*current) ? *current : all.center(),
                   key == Qt::Key_Minus ? 0.5 : 2);
    } else if (key == Qt::Key_0 || key == Qt::Key_Home) {
        fit();
    } else if (key == Qt::Key_Escape && m_drag) {
        dropDrag();
    } else if (key == Qt::Key_Escape) {
        Q_EMIT picked({}, Pick::Replace, std::nullopt);
    } else if ((key == Qt::Key_Return || key == Qt::Key_Enter) && m_current) {
        Q_EMIT opened(*m_current);
    } else if (event->matches(QKeySequence::SelectAll)) {
        Q_EMIT allPicked();
    } else {
        event->ignore();
    }
}

void MapCanvas::fit() {
    setZoom({});
    Q_EMIT zoomChanged();
}

} // namespace tg::ui
