#include "ui/shell/view_tabs.h"

#include "ui/state/items.h"
#include "ui/state/samples/sample_session.h"

#include <QStackedWidget>

#include <algorithm>

namespace tg::ui {
namespace {

/// A dataset's table is that of its samples.
QString titleFor(const View& view, bool isDataset) {
    const auto& [id, title] = std::tie(view.traits().id, view.traits().title);
    return !isDataset         ? title
           : id == u"samples" ? QObject::tr("Table")
           : id == u"table"   ? QObject::tr("Values")
                              : title;
}

/// Samples do not form a curve or a volume. The View menu still has these.
bool isSenselessForDataset(const QString& id) {
    return id == u"line" || id == u"lines" || id == u"planes";
}

} // namespace

ViewTabs::ViewTabs() : m_stack(new QStackedWidget) {
    setObjectName("views");
    setAccessibleName(tr("Views"));
    setExpanding(false);
    setDrawBase(false);
    setUsesScrollButtons(true);
    setElideMode(Qt::ElideNone);
    connect(this, &QTabBar::currentChanged, this,
            [this](int tab) { Q_EMIT chosen(m_views[tab]->traits().id); });
}

void ViewTabs::addView(View* view) {
    const QSignalBlocker blocker(this);
    m_views.push_back(view);
    m_isListed.push_back(true);
    addTab(view->traits().title);
    view->setObjectName(view->traits().id);
    view->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Ignored);
    m_stack->addWidget(view);
}

void ViewTabs::arrange(bool isDataset) {
    const auto addedAs = [this](const View* view) { return m_stack->indexOf(view); };
    const auto isOfSamples = [](const View* view) { return view->traits().isOfSamples; };
    std::ranges::sort(m_views, {}, addedAs);
    // The views of samples stand side by side: first, or else where the first of them was added.
    std::stable_partition(isDataset ? m_views.begin() : std::ranges::find_if(m_views, isOfSamples),
                          m_views.end(), isOfSamples);
}

void ViewTabs::offerFor(const ArrayRef& shown, const ViewKind& current) {
    const QSignalBlocker blocker(this);
    const bool isDataset = SampleSession::isDataset(shown);
    arrange(isDataset);
    for (int tab = 0; const View* view : m_views) {
        const QString& id = view->traits().id;
        const bool movesOn = opensItemOf(id, *shown.array) || leavesItem(id, shown);
        const bool accepts = movesOn || view->accepts(shown);
        const int number = m_stack->indexOf(view);
        // The views of samples need the room of those after them.
        const bool isCrowdedOut =
            current.traits().isOfSamples && tab > tabOf(current) && isSenselessForDataset(id);
        m_isListed[tab] = (movesOn || view->isListed(shown)) && !isCrowdedOut &&
                          (accepts || id != u"compare") &&
                          (!isDataset || (accepts && !isSenselessForDataset(id)));
        setTabText(tab, titleFor(*view, isDataset));
        setTabVisible(tab, m_isListed[tab]);
        setTabToolTip(tab, !accepts      ? view->whatsThis()
                           : number < 10 ? tr("Ctrl+%1").arg((number + 1) % 10)
                                         : QString());
        setTabEnabled(tab++, accepts);
    }
    setIconSize(iconSize()); // Qt 6.4 does not lay out again for a tab that has been shown or hidden.
}

bool ViewTabs::offers(const View& view) const {
    return isTabEnabled(tabOf(view));
}

QString ViewTabs::titleOf(const View& view) const {
    return tabText(tabOf(view));
}

int ViewTabs::tabOf(const ViewKind& view) const {
    return static_cast<int>(std::ranges::find(m_views, widgetOf(&view)) - m_views.begin());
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
    setCurrentIndex(tabOf(*view));
    // Only the view on show has a say in the window's least size.
    if (m_stack->currentWidget() != view)
        m_stack->currentWidget()->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Ignored);
    view->setSizePolicy(QSizePolicy::Preferred, QSizePolicy::Preferred);
    m_stack->setCurrentWidget(view);
}

} // namespace tg::ui
