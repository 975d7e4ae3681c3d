#include "ui/shell/view_tabs.h"

#include "ui/state/items.h"

#include <QStackedWidget>

#include <algorithm>

namespace tg::ui {

ViewTabs::ViewTabs() : m_stack(new QStackedWidget) {
    setObjectName("views");
    setAccessibleName(tr("Views"));
    setExpanding(false);
    setDrawBase(false);
    connect(this, &QTabBar::currentChanged, this,
            [this](int tab) { Q_EMIT chosen(m_views[tab]->traits().id); });
}

void ViewTabs::addView(View* view) {
    const QSignalBlocker blocker(this);
    m_views.push_back(view);
    m_isListed.push_back(true);
    addTab(view->traits().title);
    view->setObjectName(view->traits().id);
    m_stack->addWidget(view);
}

void ViewTabs::offerFor(const ArrayRef& shown) {
    const QSignalBlocker blocker(this);
    for (int tab = 0; const View* view : m_views) {
        const QString& id = view->traits().id;
        const bool movesOn = opensItemOf(id, *shown.array) || leavesItem(id, shown);
        const bool accepts = movesOn || view->accepts(shown);
        m_isListed[tab] = movesOn || view->isListed(shown);
        setTabVisible(tab, m_isListed[tab]);
        setTabToolTip(tab, !accepts   ? view->whatsThis()
                           : tab < 10 ? tr("Ctrl+%1").arg((tab + 1) % 10)
                                      : QString());
        setTabEnabled(tab++, accepts);
    }
    setIconSize(iconSize()); // Qt 6.4 does not lay out again for a tab that has been shown or hidden.
}

bool ViewTabs::offers(const View& view) const {
    return isTabEnabled(m_stack->indexOf(&view));
}

View* ViewTabs::widgetOf(const ViewKind* kind) const {
    const auto view = std::ranges::find_if(m_views, [kind](const ViewKind* each) { return each == kind; });
    return view != m_views.end() ? *view : nullptr;
}

void ViewTabs::bringUp(View* view) {
    const QSignalBlocker blocker(this);
    for (int tab = 0; tab < count(); ++tab) {
        const bool isShown = m_views[tab] == view || m_isListed[tab];
        if (isTabVisible(tab) != isShown) {
            setTabVisible(tab, isShown);
            setIconSize(iconSize());
        }
    }
    setCurrentIndex(m_stack->indexOf(view));
    m_stack->setCurrentWidget(view);
}

} // namespace tg::ui
