#include "ui/widgets/plot/canvas.h"

#include "core/render/named_axes.h"
#include "ui/widgets/menus/context_menu.h"
#include <QMouseEvent>
#include <QPainter>

namespace tg::ui {
namespace {

CellRect spanning(const CellRect& a, const CellRect& b) {
    return {std::min(a.row, b.row), std::min(a.column, b.column), std::abs(a.row - b.row) + 1,
            std::abs(a.column - b.column) + 1};
}

/// The shape of cell that makes a degree as long to the north as to the east, or a millimetre as long up as
/// across, unless the picture would be a sliver.
std::optional<double> cellShapeOfMap(const Ruler& rows, const Ruler& columns) {
    const bool haveOneUnit = !rows.unit.empty() && rows.unit == columns.unit;
    const auto extentOf = [&](const Ruler& ruler, Degrees wanted) {
        const Coordinates* read = ruler.coordinates.get();
        if ((!haveOneUnit && degreesIn(ruler.unit) != wanted) || !read || read->ordered.empty() ||
            read->positions != Range::all(ruler.range.count))
            return 0.0;
        return static_cast<double>(
            std::abs(read->valueAt(static_cast<double>(ruler.range.count)) - read->valueAt(0)));
    };
    const double height = extentOf(rows, Degrees::North);
    const double width = extentOf(columns, Degrees::East);
    if (std::min(height, width) <= std::max(height, width) / 8)
        return std::nullopt;
    return height / width * static_cast<double>(columns.range.count) / static_cast<double>(rows.range.count);
}

/// By the spacings, if they have one unit. Without coordinates cells are square, unless that makes a sliver.
std::optional<double> cellShapeOfSection(const Ruler& rows, const Ruler& columns) {
    const auto spacingOf = [](const Ruler& ruler) {
        const Coordinates* read = ruler.coordinates.get();
        if (!read || read->ordered.empty() || dtypeKind(read->values.dtype) == DTypeKind::Time)
            return 0.0;
        return static_cast<double>(std::abs(read->ordered.back() - read->ordered.front()) /
                                   ((read->positions.count - 1) * read->positions.step));
    };
    if (const double shape = spacingOf(rows) / spacingOf(columns);
        rows.unit == columns.unit && std::isnormal(shape))
        return shape;
    if (rows.hasCoordinates || columns.hasCoordinates)
        return cellShapeOfMap(rows, columns);
    const auto [low, high] = std::minmax(rows.range.count, columns.range.count);
    const double shape =
        std::abs(static_cast<double>(rows.range.step) / static_cast<double>(columns.range.step));
    return high / 8 <= low ? std::optional(shape) : std::nullopt;
}

} // namespace

Canvas::Canvas(bool hasSquareCells) : m_hasSquareCells(hasSquareCells) {
    m_viewport.setCellShape(hasSquareCells ? std::optional(1.0) : std::nullopt);
    setObjectName("canvas");
    setAccessibleName(tr("Plot"));
    ContextMenu::offer(*this, [this](ContextMenu& menu) { fillMenu(menu); });
}

void Canvas::setPlane(const PlaneSpec& spec) {
    const auto sides = [](const PlaneSpec& of) {
        return std::tuple(of.rowAxis, of.columnAxis, of.along(of.rowAxis), of.along(of.columnAxis));
    };
    const bool hasSameSides = sides(spec) == sides(m_spec);
    const bool hasSameChannels = spec.channelAxis == m_spec.channelAxis &&
                                 spec.along(spec.channelAxis) == m_spec.along(m_spec.channelAxis);
    if (std::exchange(m_spec, spec) != spec)
        m_marked = {};
    // Only while scrubbing does the last picture stay until the next one comes.
    if (!hasSameSides || !hasSameChannels)
        forgetPicture();
    if (hasSameSides)
        return;
    m_viewport.reset(spec.allCells().rows, spec.allCells().columns);
    m_pointed = {};
    m_chosen = {spec.allCells().rows / 2, spec.allCells().columns / 2, 1, 1};
    m_drag = Drag::None;
    select(std::nullopt);
}

void Canvas::setRulers(const Ruler& rows, const Ruler& columns) {
    if (!plot().setRulers(rows, columns))
        return;
    if (m_kind == Kind::Section)
        m_viewport.setCellShape(cellShapeOfSection(rows, columns));
    else if (!m_hasSquareCells)
        m_viewport.setCellShape(cellShapeOfMap(rows, columns));
    redrawNow();
}

void Canvas::choose(const CellRect& cell) {
    if (std::exchange(m_chosen, cell) == cell)
        return;
    if (m_showsCross)
        redrawNow();
    Q_EMIT chosenCellChanged();
}

void Canvas::setShowsCross(bool shows) {
    m_showsCross = shows;
    redrawNow();
}

void Canvas::setSelecting(bool selecting) {
    m_selecting = selecting;
    setCursor(selecting ? Qt::CrossCursor : Qt::ArrowCursor);
}

void Canvas::fit() {
    m_viewport.fit();
    viewportMoved();
}

void Canvas::setZoom(const Zoom& zoom) {
    if (zoom == m_viewport.state())
        return;
    m_viewport.setState(zoom);
    viewportMoved();
}

void Canvas::mark(const CellRect& cell) {
    m_marked = cell;
    redrawNow(); // Zooming needs the size that the layout gives the plot.
    m_viewport.closeInOn(cell.row, cell.column);
    viewportMoved();
    point(cell);
    choose(cell);
}

QPointF Canvas::pixelOf(QPointF point) const {
    const QRectF seen = m_viewport.visible();
    const double left = plot().placeOfColumn(seen.left());
    const double across =
        (plot().placeOfColumn(point.x()) - left) / (plot().placeOfColumn(seen.right()) - left);
    const double down = (point.y() - seen.top()) / seen.height();
    return area().topLeft() +
           QPointF(across * area().width(), (plot().rowsRunUpward() ? 1 - down : down) * area().height());
}

QRectF Canvas::pixelsOf(const CellRect& cells) const {
    const QPointF corner(static_cast<double>(cells.column), static_cast<double>(cells.row));
    const QPointF size(static_cast<double>(cells.columns), static_cast<double>(cells.rows));
    return QRectF(pixelOf(corner), pixelOf(corner + size)).normalized();
}

QPointF Canvas::pointAt(QPointF pixel) const {
    const QRectF seen = m_viewport.visible();
    const QPointF inside = pixel - area().topLeft();
    const double across = std::clamp(inside.x() / area().width(), 0.0, 1.0);
    const double down = std::clamp(inside.y() / area().height(), 0.0, 1.0);
    const double left = plot().placeOfColumn(seen.left());
    const double column = plot().columnAtPlace(left + across * (plot().placeOfColumn(seen.right()) - left));
    return {std::clamp(column, seen.left(), seen.right()),
            seen.top() + (plot().rowsRunUpward() ? 1 - down : down) * seen.height()};
}

CellRect Canvas::cellNear(QPointF pixel) const {
    const QPointF point = pointAt(pixel);
    const CellRect& all = m_viewport.allCells();
    return {std::min(static_cast<int64_t>(point.y()), all.rows - 1),
            std::min(static_cast<int64_t>(point.x()), all.columns - 1), 1, 1};
}

Resolution Canvas::resolutionOf(QSizeF room) const {
    const QSizeF pixels = (room - QSizeF(2, 2)) * devicePixelRatioF();
    return {static_cast<int64_t>(pixels.width()), static_cast<int64_t>(pixels.height())};
}

void Canvas::drawMarks(QPainter& painter) const {
    const auto outline = [&](const CellRect& cells, const QColor& colour) {
        const QRectF rect = pixelsOf(cells).intersected(area().adjusted(-4, -4, 4, 4));
        drawOutline(painter, rect, colour);
        return rect;
    };
    if (m_showsCross) {
        const QPointF centre = pixelsOf(m_chosen).center();
        for (const QPen& pen :
             {QPen(QColor(255, 255, 255, 200)), QPen(QColor(0, 0, 0, 200), 1, Qt::DashLine)}) {
            painter.setPen(pen);
            if (m_spec.rowAxis != noAxis)
                painter.drawLine(QLineF(area().left(), centre.y(), area().right(), centre.y()));
            painter.drawLine(QLineF(centre.x(), area().top(), centre.x(), area().bottom()));
        }
    }
    if (m_selection) {
        QColor tint = palette().color(QPalette::Highlight);
        tint.setAlpha(45);
        painter.fillRect(outline(*m_selection, Qt::white), tint);
    }
    if (!m_marked.isEmpty()) {
        // A ring stays in sight however small the cell becomes.
        const QRectF cell = outline(m_marked, Qt::red);
        if (cell.width() < 12 && !cell.isNull()) {
            painter.setPen(QPen(Qt::red, 2));
            painter.drawEllipse(cell.center(), 10, 10);
        }
    }
    if (m_pointsByKeyboard && !m_pointed.isEmpty() && m_kind == Kind::Continuous)
        drawOutline(painter, pixelsOf(m_pointed).adjusted(-6, -6, 6, 6), Qt::yellow);
    else if (m_pointsByKeyboard && !m_pointed.isEmpty() && m_kind != Kind::Section)
        outline(m_pointed, Qt::yellow);
}

void Canvas::viewportMoved() {
    redrawNow();
    Q_EMIT viewportChanged();
}

void Canvas::point(const CellRect& cell) {
    if (std::exchange(m_pointed, cell) != cell)
        Q_EMIT pointedCellChanged();
}

void Canvas::setSelection(const CellRect& cells) {
    const CellRect all = m_viewport.allCells();
    const bool fits = !cells.isEmpty() && all.contains(cells.row, cells.column) &&
                      cells.rows <= all.rows - cells.row && cells.columns <= all.columns - cells.column;
    if (const auto wanted = fits ? std::optional(cells) : std::nullopt; wanted != m_selection)
        select(wanted);
}

void Canvas::select(std::optional<CellRect> cells) {
    m_selection = m_kind == Kind::Cells ? cells : std::nullopt;
    redrawNow();
    Q_EMIT selectionChanged();
}

void Canvas::resizeEvent(QResizeEvent*) {
    viewportMoved();
}

void Canvas::wheelEvent(QWheelEvent* event) {
    m_viewport.zoom(std::pow(1.3, event->angleDelta().y() / 120.0), pointAt(event->position()));
    viewportMoved();
    point(area().contains(event->position()) ? cellNear(event->position()) : CellRect{});
}

void Canvas::fillMenu(ContextMenu& menu) {
    const bool isInside = menu.point() ? area().contains(*menu.point()) : !area().isEmpty();
    if (isInside && !m_viewport.allCells().isEmpty()) {
        const CellRect cell = menu.point() ? cellMeantAt(*menu.point()) : m_chosen;
        if (!m_selection || (menu.point() && !m_selection->contains(cell.row, cell.column)))
            select(cell);
        point(cell);
        choose(cell);
        if (const QPointF place = pixelsOf(cell).center(); area().contains(place))
            menu.openAt(place.toPoint());
        menu.addLast(tr("Zoom In Here"), [this, cell] { zoomInOn(cell); });
    }
    if (m_viewport.state().factor > 1)
        menu.addLast(tr("Zoom to Fit"), [this] { fit(); });
}

void Canvas::zoomInOn(const CellRect& cell) {
    m_viewport.zoom(4, {static_cast<double>(cell.column) + 0.5, static_cast<double>(cell.row) + 0.5});
    viewportMoved();
}

void Canvas::mousePressEvent(QMouseEvent* event) {
    if (event->button() == Qt::RightButton)
        return;
    // With the whole plane in sight there is nowhere to pan to, so a drag selects.
    const bool seesAll = m_viewport.visibleCells() == m_viewport.allCells();
    const bool selects = m_kind == Kind::Cells && event->button() != Qt::MiddleButton &&
                         (m_selecting || seesAll || event->modifiers().testFlag(Qt::ShiftModifier));
    m_drag = selects ? Drag::Select : Drag::Pan;
    m_pressedPixel = m_lastPixel = event->position();
    m_anchor = cellNear(event->position());
    if (selects)
        select(std::nullopt);
    if (m_kind == Kind::Section && event->button() == Qt::LeftButton && !event->modifiers() &&
        area().contains(event->position())) {
        m_drag = Drag::Choose;
        choose(m_anchor);
    }
}

void Canvas::mouseMoveEvent(QMouseEvent* event) {
    const QPointF pixel = event->position();
    if (std::exchange(m_pointsByKeyboard, false))
        redrawNow();
    if (m_drag == Drag::Pan) {
        const QPointF moved = pixel - std::exchange(m_lastPixel, pixel);
        m_viewport.panByPixels({moved.x(), plot().rowsRunUpward() ? -moved.y() : moved.y()});
        viewportMoved();
    } else if (m_drag == Drag::Choose) {
        choose(cellNear(pixel));
    } else if (m_drag == Drag::Select && (m_selection || (pixel - m_lastPixel).manhattanLength() > 3)) {
        select(spanning(m_anchor, cellNear(pixel)));
    }
    point(area().contains(pixel) ? cellMeantAt(pixel) : CellRect{});
}

void Canvas::mouseReleaseEvent(QMouseEvent* event) {
    const QPointF pixel = event->position();
    if (std::exchange(m_drag, Drag::None) != Drag::None && area().contains(pixel) &&
        (pixel - m_pressedPixel).manhattanLength() <= 3)
        choose(cellMeantAt(pixel));
}

void Canvas::mouseDoubleClickEvent(QMouseEvent* event) {
    if (event->button() == Qt::RightButton)
        return;
    if (m_viewport.state().factor == 1 && area().contains(event->position()) &&
        !m_viewport.allCells().isEmpty())
        zoomInOn(cellMeantAt(event->position()));
    else
        fit();
}

void Canvas::leaveEvent(QEvent*) {
    if (!m_pointsByKeyboard)
        point({});
}

void Canvas::moveCursor(int64_t rows, int64_t columns, bool extendsSelection) {
    const CellRect& all = m_viewport.allCells();
    const bool seesChosen = m_viewport.visibleCells().contains(m_chosen.row, m_chosen.column);
    const CellRect resting = seesChosen ? m_chosen : cellNear(area().center());
    const CellRect from = m_kind == Kind::Section ? m_chosen : m_pointed.isEmpty() ? resting : m_pointed;
    const CellRect to{std::clamp<int64_t>(from.row + rows, 0, all.rows - 1),
                      std::clamp<int64_t>(from.column + columns, 0, all.columns - 1), 1, 1};
    if (extendsSelection && !m_selection)
        m_anchor = from;
    m_pointsByKeyboard = true;
    point(to);
    choose(to);
    m_viewport.reveal(to.row, to.column);
    select(extendsSelection ? std::optional(spanning(m_anchor, to)) : std::nullopt);
    Q_EMIT viewportChanged();
}

void Canvas::keyPressEvent(QKeyEvent* event) {
    const int key = event->key();
    const auto direction = [key](Qt::Key back, Qt::Key forth) {
        return (key == forth ? 1 : 0) - (key == back ? 1 : 0);
    };
    const int down = direction(Qt::Key_Up, Qt::Key_Down) * (plot().rowsRunUpward() ? -1 : 1);
    const int right = direction(Qt::Key_Left, Qt::Key_Right);
    if (down != 0 || right != 0) {
        const CellRect seen = m_viewport.visibleCells();
        const bool leaps = event->modifiers().testFlag(Qt::ControlModifier);
        const auto stepIn = [&](int64_t cells) {
            return leaps ? divideUp(cells, 10) : m_kind == Kind::Continuous ? divideUp(cells, 100) : 1;
        };
        moveCursor(down * stepIn(seen.rows), right * stepIn(seen.columns),
                   event->modifiers().testFlag(Qt::ShiftModifier));
    } else if (key == Qt::Key_Plus || key == Qt::Key_Equal || key == Qt::Key_Minus) {
        m_viewport.zoom(key == Qt::Key_Minus ? 0.5 : 2,
                        pointAt((m_pointed.isEmpty() ? area() : pixelsOf(m_pointed)).center()));
        viewportMoved();
    } else if (key == Qt::Key_0 || key == Qt::Key_Home) {
        fit();
    } else if (key == Qt::Key_Escape && (m_selection || !m_marked.isEmpty())) {
        m_marked = {};
        select(std::nullopt);
    } else if (event->matches(QKeySequence::SelectAll)) {
        select(m_viewport.allCells());
    } else {
        QWidget::keyPressEvent(event);
    }
}

} // namespace tg::ui
