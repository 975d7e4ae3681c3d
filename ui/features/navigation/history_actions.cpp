#include "ui/features/navigation/history_actions.h"

#include <QAction>
#include <QApplication>
#include <QMouseEvent>

namespace tg::ui {

HistoryActions::HistoryActions(Workbench& workbench)
    : QObject(&workbench), m_workbench(workbench), m_back(new QAction(tr("&Back"), this)),
      m_forward(new QAction(tr("&Forward"), this)) {
    m_back->setObjectName("back");
    m_forward->setObjectName("forward");
    workbench.addMenuAction(Workbench::Menu::Go, m_back);
    workbench.addMenuAction(Workbench::Menu::Go, m_forward);
    Navigator* navigator = &workbench.navigator();
    connect(m_back, &QAction::triggered, navigator, &Navigator::goBack);
    connect(m_forward, &QAction::triggered, navigator, &Navigator::goForward);
    for (const auto signal : {&Navigator::historyChanged, &Navigator::shownChanged})
        connect(navigator, signal, this, &HistoryActions::updateActions);
    qApp->installEventFilter(this);
    updateActions();
}

void HistoryActions::updateActions() {
    const History& history = m_workbench.navigator().history();
    m_back->setEnabled(history.canGoBack());
    m_forward->setEnabled(history.canGoForward());
    // Among records, Alt and an arrow steps from one record to the next.
    const SourcePtr& source = m_workbench.shown().source;
    const qsizetype keys = source && source->traits().hasRowGroups ? 1 : 2;
    m_back->setShortcuts(QList<QKeySequence>{{"Ctrl+["}, {"Alt+Left"}}.first(keys));
    m_forward->setShortcuts(QList<QKeySequence>{{"Ctrl+]"}, {"Alt+Right"}}.first(keys));
}

bool HistoryActions::eventFilter(QObject* watched, QEvent* event) {
    // The second of two quick presses comes as a double click.
    const bool isPress =
        event->type() == QEvent::MouseButtonPress || event->type() == QEvent::MouseButtonDblClick;
    if (!isPress || !watched->isWidgetType() || static_cast<QWidget*>(watched)->window() != &m_workbench)
        return false;
    const Qt::MouseButton button = static_cast<QMouseEvent*>(event)->button();
    if (button != Qt::BackButton && button != Qt::ForwardButton)
        return false;
    (button == Qt::BackButton ? m_back : m_forward)->trigger();
    return true;
}

} // namespace tg::ui
