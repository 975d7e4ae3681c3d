#include "ui/shell/view_tabs.h"

#include <QStackedWidget>

#include <algorithm>

namespace tg::ui {

bool showsOnePlane(const View& view) {
    return view.traits().axes != ViewAxes::Own && view.traits().axes != ViewAxes::Montage;
}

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
    addTab(view->traits().title);
    view->setObjectName(view->traits().id);
    m_stack->addWidget(view);
}

void ViewTabs::offerFor(const Shown& shown) {
    const QSignalBlocker blocker(this);
    for (int tab = 0; const View* view : m_views) {
        const bool accepts = view->accepts(shown);
        // A view for one kind of array is only clutter beside the others.
        setTabVisible(tab, accepts || view->traits().axes != ViewAxes::Own);
        setTabToolTip(tab, accepts ? tr("Ctrl+%1").arg(tab + 1) : view->whatsThis());
        setTabEnabled(tab++, accepts);
    }
    show();
}

View* ViewTabs::accepting(const QString& id, const Shown& shown) const {
    const auto view = std::ranges::find(m_views, id, [](const View* each) { return each->traits().id; });
    return shown.array && view != m_views.end() && (*view)->accepts(shown) ? *view : nullptr;
}

View* ViewTabs::guess(const Shown& shown, const Slice& slice, bool onePlane) const {
    return *std::ranges::max_element(m_views, {}, [&](const View* view) {
        return view->accepts(shown) && (!onePlane || showsOnePlane(*view)) ? view->suitability(shown, slice)
                                                                           : INT_MIN;
    });
}

void ViewTabs::bringUp(View* view) {
    const QSignalBlocker blocker(this);
    setCurrentIndex(m_stack->indexOf(view));
    m_stack->setCurrentWidget(view);
}

} // namespace tg::ui
