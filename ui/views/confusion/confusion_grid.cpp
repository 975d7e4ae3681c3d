#include "ui/views/confusion/confusion_grid.h"

#include "ui/support/text.h"
#include "ui/views/confusion/confusion_painter.h"

#include <QMouseEvent>
#include <QPainter>
#include <QScrollBar>
#include <QToolTip>

namespace tg::ui {

ConfusionGrid::ConfusionGrid() {
    setObjectName("confusionGrid");
    setAccessibleName(tr("Confusion matrix"));
    setFrameShape(QFrame::NoFrame);
    viewport()->setBackgroundRole(QPalette::Window);
    viewport()->setMouseTracking(true);
}

void ConfusionGrid::setFigures(const ConfusionFiguresPtr& figures) {
    m_figures = figures && figures->size() > 0 ? figures : nullptr;
    m_hovered = m_pressed = std::nullopt;
    m_chosen.clear();
    if (m_figures)
        m_current = {std::min(m_current.truth, figures->size() - 1),
                     std::min(m_current.predicted, figures->size() - 1)};
    layOut();
}

void ConfusionGrid::startOver() {
    m_zoom = 1;
    m_current = {0, 0};
    m_showsCurrent = false;
    horizontalScrollBar()->setValue(0);
    verticalScrollBar()->setValue(0);
    layOut();
}

void ConfusionGrid::setChosen(std::vector<ConfusionSpot> chosen) {
    m_chosen = std::move(chosen);
    viewport()->update();
}

void ConfusionGrid::setColoursByShare(bool isByShare) {
    m_isByShare = isByShare;
    layOut();
}

void ConfusionGrid::layOut() {
    if (m_figures) {
        // With room for the scroll bars, so that their coming changes nothing.
        const int bar = verticalScrollBar()->sizeHint().width();
        m_layout = {*m_figures, fontMetrics(), maximumViewportSize() - QSize(bar, bar), m_zoom};
        for (const auto& [scrollBar, side] : {std::pair(horizontalScrollBar(), m_layout.columns),
                                              std::pair(verticalScrollBar(), m_layout.rows)}) {
            scrollBar->setRange(0, side.hidden());
            scrollBar->setPageStep(side.length);
            scrollBar->setSingleStep(std::max(m_layout.line, qRound(side.step)));
        }
    }
    scrollContentsBy(0, 0);
    Q_EMIT laidOut();
}

void ConfusionGrid::scrollContentsBy(int, int) {
    m_layout.columns.scrolled = horizontalScrollBar()->value();
    m_layout.rows.scrolled = verticalScrollBar()->value();
    m_colours = {};
    m_hovered.reset();
    viewport()->update();
}

void ConfusionGrid::zoomBy(double factor, const std::optional<QPoint>& around) {
    if (!m_figures)
        return;
    const ConfusionLayout before = m_layout;
    const QPoint current = before.rectOf(m_current).center();
    const QPoint fixed =
        around.value_or(before.cells().contains(current) ? current : before.cells().center());
    const double zoom = std::min(1.0, std::max(m_zoom, before.leastZoom) * factor);
    m_zoom = zoom <= before.leastZoom && zoom < 1 ? 0 : zoom;
    layOut();
    const auto scrolled = [](const ConfusionLayout::Side& old, const ConfusionLayout::Side& now, int pixel) {
        return qRound((pixel - old.start + old.scrolled) / old.step * now.step) - (pixel - now.start);
    };
    horizontalScrollBar()->setValue(scrolled(before.columns, m_layout.columns, fixed.x()));
    verticalScrollBar()->setValue(scrolled(before.rows, m_layout.rows, fixed.y()));
}

void ConfusionGrid::setFitted(bool isFitted) {
    zoomBy(isFitted ? 0 : INFINITY);
}

void ConfusionGrid::goTo(const ConfusionSpot& spot) {
    if (!m_figures)
        return;
    const auto inRange = [&](int place) {
        return std::clamp(place, ConfusionSpot::any, m_figures->size() - 1);
    };
    if (const ConfusionSpot wanted{inRange(spot.truth), inRange(spot.predicted)}; wanted != ConfusionSpot())
        m_current = wanted;
    m_showsCurrent = true;
    const auto reveal = [](QScrollBar& bar, const ConfusionLayout::Side& side, int place) {
        const int before = side.edge(place) - side.start;
        const int beyond = side.edge(place + 1) - side.start - side.length;
        if (place != ConfusionSpot::any)
            bar.setValue(bar.value() + (before < 0 ? before : std::max(0, beyond)));
    };
    reveal(*horizontalScrollBar(), m_layout.columns, m_current.predicted);
    reveal(*verticalScrollBar(), m_layout.rows, m_current.truth);
    m_hovered.reset();
    viewport()->update();
    setAccessibleDescription(m_figures->describe(m_current));
    Q_EMIT pointedAt(accessibleDescription());
}

void ConfusionGrid::paintEvent(QPaintEvent*) {
    if (!m_figures)
        return;
    const ConfusionPainter parts(*m_figures, m_layout, palette(), m_isByShare);
    if (m_colours.isNull())
        m_colours = parts.colours();
    QPainter painter(viewport());
    painter.setFont(font());
    parts.paintCells(painter, m_colours);
    parts.paintHeadings(painter, m_hovered.value_or(m_showsCurrent ? m_current : ConfusionSpot()));
    for (const ConfusionSpot& spot : m_chosen)
        parts.paintOutline(painter, spot,
                           QPen(palette().highlight(), 3, Qt::SolidLine, Qt::SquareCap, Qt::MiterJoin));
    if (m_hovered)
        parts.paintOutline(painter, *m_hovered, palette().color(QPalette::WindowText));
    if (m_showsCurrent)
        parts.paintOutline(painter, m_current, QPen(palette().windowText(), hasFocus() ? 2 : 1, Qt::DotLine));
}

std::optional<ConfusionSpot> ConfusionGrid::spotAt(const QPoint& point) const {
    return m_figures ? m_layout.spotAt(point) : std::nullopt;
}

void ConfusionGrid::hover(const std::optional<ConfusionSpot>& spot) {
    if (std::exchange(m_hovered, spot) == spot)
        return;
    viewport()->setCursor(spot && m_figures->countAt(*spot) > 0 ? Qt::PointingHandCursor : Qt::ArrowCursor);
    viewport()->update();
    Q_EMIT pointedAt(spot ? m_figures->describe(*spot) : QString());
}

void ConfusionGrid::mouseMoveEvent(QMouseEvent* event) {
    hover(spotAt(event->pos()));
}

void ConfusionGrid::mousePressEvent(QMouseEvent* event) {
    m_pressed = event->button() == Qt::LeftButton ? spotAt(event->pos()) : std::nullopt;
}

void ConfusionGrid::mouseReleaseEvent(QMouseEvent* event) {
    const std::optional<ConfusionSpot> pressed = std::exchange(m_pressed, std::nullopt);
    if (!pressed || pressed != spotAt(event->pos()))
        return;
    m_current = *pressed;
    Q_EMIT opened(*pressed);
}

void ConfusionGrid::wheelEvent(QWheelEvent* event) {
    if (!event->modifiers().testFlag(Qt::ControlModifier))
        return QAbstractScrollArea::wheelEvent(event);
    zoomBy(std::pow(1.25, event->angleDelta().y() / 120.0), event->position().toPoint());
}

void ConfusionGrid::keyPressEvent(QKeyEvent* event) {
    const auto [row, column] = m_current;
    const int page = std::max(1, m_layout.rows.last() - m_layout.rows.first());
    const bool isFar = event->modifiers().testFlag(Qt::ControlModifier);
    const std::map<int, ConfusionSpot> moves{{Qt::Key_Up, {row - 1, column}},
                                             {Qt::Key_Down, {row + 1, column}},
                                             {Qt::Key_Left, {row, column - 1}},
                                             {Qt::Key_Right, {row, column + 1}},
                                             {Qt::Key_PageUp, {std::max(0, row - page), column}},
                                             {Qt::Key_PageDown, {row + page, column}},
                                             {Qt::Key_Home, {isFar ? 0 : row, 0}},
                                             {Qt::Key_End, {isFar ? INT_MAX : row, INT_MAX}}};
    const int key = event->key();
    if (moves.contains(key))
        goTo(moves.at(key));
    else if (m_figures && (key == Qt::Key_Return || key == Qt::Key_Enter))
        Q_EMIT opened(ConfusionSpot(m_current));
    else if (key == Qt::Key_Plus || key == Qt::Key_Equal || key == Qt::Key_Minus)
        zoomBy(key == Qt::Key_Minus ? 1 / 1.5 : 1.5);
    else if (key == Qt::Key_0)
        setFitted(!isFitted());
    else
        event->ignore();
}

bool ConfusionGrid::viewportEvent(QEvent* event) {
    const QEvent::Type type = event->type();
    if (type == QEvent::ToolTip) {
        const auto* help = static_cast<QHelpEvent*>(event);
        const std::optional<ConfusionSpot> spot = spotAt(help->pos());
        QToolTip::showText(help->globalPos(), spot ? plainToolTip(m_figures->describe(*spot)) : QString(),
                           viewport());
        return true;
    }
    if (type == QEvent::Leave)
        hover(std::nullopt);
    if (type == QEvent::Resize || type == QEvent::FontChange || type == QEvent::PaletteChange)
        layOut();
    return QAbstractScrollArea::viewportEvent(event);
}

} // namespace tg::ui
