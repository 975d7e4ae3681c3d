#include "ui/shell/side_pages.h"

#include <QTabBar>

namespace tg::ui {

SidePages::SidePages() {
    setDocumentMode(true);
    tabBar()->setDrawBase(false);
    setAccessibleName(tr("Pages"));
    tabBar()->setAccessibleName(accessibleName());
}

void SidePages::add(QWidget* page, const QString& title) {
    addTab(page, title);
    setShown(*page, false);
}

void SidePages::setShown(QWidget& page, bool isShown) {
    const int place = indexOf(&page);
    setTabVisible(place, isShown);
    // A hidden page has no say in the window's least size.
    const QSizePolicy::Policy policy = isShown ? QSizePolicy::Preferred : QSizePolicy::Ignored;
    page.setSizePolicy(policy, policy);
    if (isShown)
        setCurrentIndex(place);
    showTabsIfNeeded();
}

void SidePages::showTabsIfNeeded() {
    int shown = 0;
    for (int place = 0; place < count(); ++place)
        shown += isTabVisible(place) ? 1 : 0;
    tabBar()->setVisible(shown > 1);
    setFocusPolicy(shown > 1 ? Qt::TabFocus : Qt::NoFocus);
    tabBar()->setIconSize(
        tabBar()->iconSize()); // Qt 6.4 does not lay out again for a tab that has been shown or hidden.
    // One without a parent would become a window.
    if (parentWidget())
        setVisible(shown > 0);
}

} // namespace tg::ui
