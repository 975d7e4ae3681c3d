#include "ui/features/feature.h"
#include "ui/features/workbench.h"
#include "ui/views/view.h"
#include "ui/widgets/menus/context_menu.h"

#include <QApplication>
#include <QContextMenuEvent>
#include <QPointer>

namespace tg::ui {
namespace {

/// One click opens a tile or a cell of the confusion matrix. Were it the first of a double click, the second
/// would land in the view that has come up.
class DoubleClickGuard final : public QObject {
public:
    explicit DoubleClickGuard(Workbench& workbench) : QObject(&workbench), m_workbench(workbench) {
        qApp->installEventFilter(this);
    }

protected:
    bool eventFilter(QObject* watched, QEvent* event) override {
        const bool isPress = event->type() == QEvent::MouseButtonPress;
        if ((!isPress && event->type() != QEvent::MouseButtonDblClick) || !watched->isWidgetType())
            return false;
        const auto* click = static_cast<QMouseEvent*>(event);
        const View* view = m_workbench.currentView();
        if (click->button() != Qt::LeftButton || !view || !view->isAncestorOf(static_cast<QWidget*>(watched)))
            return false;
        if (isPress) {
            m_pressed = view;
            m_pressedAt = click->timestamp();
        }
        return m_pressed && m_pressed != view &&
               std::cmp_less_equal(click->timestamp() - m_pressedAt, QApplication::doubleClickInterval());
    }

private:
    Workbench& m_workbench;
    const View* m_pressed = nullptr;
    quint64 m_pressedAt = 0;
};

bool isOnProfile(const ContextMenu& menu) {
    const QWidget* widget = &menu.origin();
    while (widget && !widget->inherits("tg::ui::ProfilePanel"))
        widget = widget->parentWidget();
    return widget != nullptr;
}

void addCellEntries(ContextMenu& menu, Workbench& workbench, const CellRect& cells) {
    const ViewState& state = workbench.state();
    const bool isOneCell = cells.rows == 1 && cells.columns == 1;
    Slice slice = state.sliceOfCells(cells);
    Index cell;
    for (int axis = 0; axis < std::ssize(slice.box); ++axis) {
        if (isOneCell && slice.box[axis].count == 1 && state.slicing().role(axis) != AxisRole::Reduced)
            slice.dropped[axis] = true;
        cell.push_back(slice.box[axis].start);
    }
    menu.addCopy(isOneCell ? QObject::tr("Copy Index") : QObject::tr("Copy as Slice"),
                 QString::fromStdString(formatSlice(slice, state.slicing().shape())));
    menu.addSeparator();
    if (isOneCell && !state.isReshaped() && !state.slicing().isReducing() &&
        state.view()->traits().id != u"table")
        menu.addAction(QObject::tr("Show in Table"), &workbench,
                       [&workbench, location = state.shown().location,
                        wanted = ShowCell{state.shown().array->name, cell, "table"}] {
                           workbench.showSource(location, wanted);
                       });
    menu.addCommands({"showSimilarRows"});
}

void fillViewMenu(ContextMenu& menu, Workbench& workbench, const View& view) {
    const ViewState& state = workbench.state();
    if (workbench.currentView() != &view || !state.isDrawable())
        return;
    if (isOnProfile(menu))
        return menu.addCommands({"profile", "saveFigure"});
    if (state.usesSlice()) {
        const std::optional<CellRect> cells = view.selection();
        const bool isOneCell = cells && cells->rows == 1 && cells->columns == 1;
        const char* name = isOneCell ? "copyValue" : "copyValues";
        // A part of the view may have offered its own.
        if (!menu.findChild<QAction*>(name))
            menu.addAction(isOneCell ? QObject::tr("Copy Value")
                           : cells   ? QObject::tr("Copy Selected Values")
                                     : QObject::tr("Copy All Values"),
                           menu.command("copyCells"), &QAction::trigger);
        if (cells)
            addCellEntries(menu, workbench, *cells);
        menu.addCommands({"profile", "largestDifference"});
    }
    menu.addSeparator();
    menu.addCommands({"copyAsPython", "export"});
    if (state.usesSlice() && view.traits().id != u"table")
        menu.addCommands({"saveFigure"});
}

} // namespace

void installContextMenus(Workbench& workbench) {
    new DoubleClickGuard(workbench);
    for (View* view : workbench.findChildren<View*>()) {
        if (!view->traits().isOfSamples)
            ContextMenu::offer(
                *view, [&workbench, view](ContextMenu& menu) { fillViewMenu(menu, workbench, *view); });
    }
    // For keyboards without a Menu key.
    QAction* byKey = workbench.addAction(QObject::tr("Context Menu"), QKeySequence("Shift+F10"), [] {
        if (QWidget* focus = QApplication::focusWidget()) {
            const QPoint middle = focus->rect().center();
            QContextMenuEvent request(QContextMenuEvent::Keyboard, middle, focus->mapToGlobal(middle));
            QApplication::sendEvent(focus, &request);
        }
    });
    byKey->setObjectName("contextMenuKey");
}

} // namespace tg::ui
