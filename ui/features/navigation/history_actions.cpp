#include "ui/features/navigation/history_actions.h"

#include <QAction>
#include <QApplication>
#include <QMouseEvent>

namespace tg::ui {

History::History(Workbench& workbench)
    : QObject(&workbench), m_workbench(workbench), m_back(new QAction(tr("&Back"), this)),
      m_forward(new QAction(tr("&Forward"), this)) {
    workbench.addMenuAction(Workbench::Menu::Go, m_back);
    workbench.addMenuAction(Workbench::Menu::Go, m_forward);
    connect(m_back, &QAction::triggered, this, [this] { move(m_behind, m_ahead); });
    connect(m_forward, &QAction::triggered, this, [this] { move(m_ahead, m_behind); });
    connect(&workbench, &Workbench::aboutToMove, this, [this] {
        // A return to an array that has gone shows why, which is no new step.
        if (!m_workbench.currentView() || m_isReturning)
            return;
        remember(m_behind);
        m_ahead.clear();
        updateActions();
    });
    connect(&workbench.sources(), &OpenSources::closed, this, [this](const QString& location) {
        for (Places* places : {&m_behind, &m_ahead})
            std::erase_if(*places, [&](const Place& place) { return place.location == location; });
        updateActions();
    });
    connect(&workbench, &Workbench::shownChanged, this, [this] {
        m_isReturning = false;
        updateActions();
    });
    qApp->installEventFilter(this);
    updateActions();
}

void History::remember(Places& places) {
    constexpr size_t mostPlaces = 200;
    Place here{m_workbench.onScreen().shown.location, m_workbench.currentRequest()};
    here.request.isReturn = true;
    if (here.request.array && (places.empty() || places.back() != here))
        places.push_back(here);
    if (places.size() > mostPlaces)
        places.pop_front();
}

void History::move(Places& from, Places& to) {
    remember(to);
    // Choosing what is already on show is no step.
    while (!from.empty() && !to.empty() && from.back() == to.back())
        from.pop_back();
    if (!from.empty()) {
        const Place place = from.back();
        from.pop_back();
        m_isReturning = true;
        m_workbench.showSource(place.location, place.request);
    }
    updateActions();
}

void History::updateActions() {
    m_back->setEnabled(!m_behind.empty());
    m_forward->setEnabled(!m_ahead.empty());
    // Among records, Alt and an arrow steps from one record to the next.
    const SourcePtr& source = m_workbench.shown().source;
    const qsizetype keys = source && source->records() ? 1 : 2;
    m_back->setShortcuts(QList<QKeySequence>{{"Ctrl+["}, {"Alt+Left"}}.first(keys));
    m_forward->setShortcuts(QList<QKeySequence>{{"Ctrl+]"}, {"Alt+Right"}}.first(keys));
}

bool History::eventFilter(QObject* watched, QEvent* event) {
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
