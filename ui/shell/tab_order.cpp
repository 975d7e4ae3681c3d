#include "ui/shell/tab_order.h"

#include <QApplication>
#include <QKeyEvent>
#include <QLayout>
#include <QScrollArea>
#include <QTextBrowser>

namespace tg::ui {
namespace {

void addWidgets(const QLayout& layout, QWidgetList& widgets) {
    for (int place = 0; place < layout.count(); ++place) {
        if (QLayoutItem* item = layout.itemAt(place); item->widget())
            widgets << item->widget();
        else if (item->layout())
            addWidgets(*item->layout(), widgets);
    }
}

/// `parent`, and all that is in sight in it.
void addInOrder(QWidget& parent, QWidgetList& order) {
    order << &parent;
    QWidgetList laidOut;
    if (parent.layout() && !parent.inherits("QMainWindow"))
        addWidgets(*parent.layout(), laidOut);
    QWidgetList children = parent.findChildren<QWidget*>(Qt::FindDirectChildrenOnly);
    std::ranges::stable_sort(children, {}, [&](const QWidget* child) {
        return std::tuple(laidOut.indexOf(child), child->y(), child->x());
    });
    for (QWidget* child : children) {
        // A panel whose tab is not chosen lies outside the window.
        const bool isAway = parent.isWindow() && !parent.rect().intersects(child->geometry());
        if (child->isVisible() && !child->isWindow() && !isAway)
            addInOrder(*child, order);
    }
}

QWidget* stopAfter(QWidget& from, bool isForward) {
    QWidgetList order;
    addInOrder(*from.window(), order);
    if (!isForward)
        std::ranges::reverse(order);
    std::ranges::rotate(order, order.begin() + order.indexOf(&from) + 1);
    const auto stop = std::ranges::find_if(order, [](const QWidget* widget) {
        return (widget->focusPolicy() & Qt::TabFocus) != 0 && widget->isEnabled() && !widget->focusProxy();
    });
    return stop != order.end() ? *stop : &from;
}

} // namespace

TabOrder::TabOrder(QObject* parent) : QObject(parent) {
    qApp->installEventFilter(this);
}

bool TabOrder::eventFilter(QObject* watched, QEvent* event) {
    if (event->type() != QEvent::KeyPress || !watched->isWidgetType())
        return false;
    const auto* press = static_cast<QKeyEvent*>(event);
    if ((press->key() != Qt::Key_Tab && press->key() != Qt::Key_Backtab) ||
        press->modifiers().testAnyFlags(Qt::ControlModifier | Qt::AltModifier))
        return false;
    auto* from = static_cast<QWidget*>(watched);
    QWidget& window = *from->window();
    if (from != window.focusWidget() || window.windowType() == Qt::Popup || window.inherits("QFileDialog"))
        return false;
    // A text first goes through its links.
    if (qobject_cast<QTextBrowser*>(from) && watched->event(event) && window.focusWidget() == from)
        return true;

    const bool isForward = press->key() == Qt::Key_Tab && !press->modifiers().testFlag(Qt::ShiftModifier);
    QWidget* to = stopAfter(*from, isForward);
    window.setAttribute(Qt::WA_KeyboardFocusChange); // Only then does the style mark the focus.
    to->setFocus(isForward ? Qt::TabFocusReason : Qt::BacktabFocusReason);
    for (QWidget* holder = to->parentWidget(); holder; holder = holder->parentWidget()) {
        if (auto* area = qobject_cast<QScrollArea*>(holder))
            area->ensureWidgetVisible(to, 0, 0);
    }
    return true;
}

} // namespace tg::ui
