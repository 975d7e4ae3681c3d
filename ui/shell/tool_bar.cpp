#include "ui/shell/tool_bar.h"

#include "ui/support/text.h"
#include "ui/widgets/labels.h"
#include "ui/widgets/look/icons.h"
#include "ui/widgets/look/style.h"

#include <QBoxLayout>
#include <QMenu>
#include <QMenuBar>
#include <QToolButton>

namespace tg::ui {

ToolBar::ToolBar(Workbench& workbench, const QList<QAction*>& waysToOpen)
    : QWidget(workbench.menuBar()), m_workbench(workbench), m_row(new QHBoxLayout(this)),
      m_title(new ElidedLabel(QPalette::PlaceholderText, Qt::ElideLeft)) {
    setObjectName("toolBar");
    setAccessibleName(tr("Toolbar"));
    setContextMenuPolicy(Qt::PreventContextMenu);
    m_title->setObjectName("arrayTitle");
    m_title->setAlignment(Qt::AlignCenter);
    m_row->setContentsMargins(0, 0, 4, 0);
    m_row->setSpacing(1);
    constexpr int groupGap = 12;

    QToolButton* open = add("open", Icon::Open, tr("Open"), tr("Open files"));
    QToolButton* more = iconButton(Icon::More, tr("Open a folder, a URL, a dataset or a recent file"));
    more->setObjectName("moreWaysToOpen");
    more->setPopupMode(QToolButton::InstantPopup);
    more->setMenu(new QMenu(more));
    more->menu()->addActions(waysToOpen);
    m_row->addWidget(more);
    m_row->addSpacing(groupGap);
    add("back", Icon::Back, {}, tr("Back to the last array or view"));
    add("forward", Icon::Forward, {}, tr("Forward"));
    m_row->addSpacing(groupGap);
    QToolButton* finding =
        add("findValues", Icon::Find, tr("Find"), tr("Find NaN, Inf, extremes, or values past a threshold"));
    QToolButton* overview =
        add("overview", Icon::Overview, tr("Overview"), tr("List the statistics of every array"));
    QToolButton* compare = add("compareSources", Icon::Compare, tr("Compare"),
                               tr("Compare this file with another, array by array"));
    QToolButton* audit = add("audit", Icon::Audit, tr("Audit"),
                             tr("Find broken samples, duplicates, outliers and wrong labels"));
    m_timeline = add("timeline", Icon::Timeline, tr("Timeline"), tr("Follow every tensor through a run"));
    m_row->addSpacing(groupGap);
    m_row->addWidget(m_title, 1);
    m_row->addSpacing(groupGap);
    QToolButton* exporting =
        add("export", Icon::Export, tr("Export"), tr("Export the selection, the slice or the whole array"));
    m_row->addSpacing(groupGap);
    add("showSources", Icon::LeftPanel, {}, tr("Show or hide the tree of sources"));
    add("showInspector", Icon::RightPanel, {}, tr("Show or hide the inspector"));
    m_worded = {open, exporting, m_timeline, finding, compare, overview, audit};
    m_fullWidth = m_row->sizeHint().width();

    // A desktop that moved the menus to its own panel would hide the toolbar with them.
    workbench.menuBar()->setNativeMenuBar(false);
    workbench.menuBar()->installEventFilter(this);
    connect(&workbench, &Workbench::shownChanged, this, &ToolBar::followShown);
    followShown();
}

QToolButton* ToolBar::add(const char* actionName, Icon icon, const QString& word, const QString& help) {
    auto* action = m_workbench.findChild<QAction*>(actionName);
    const QString keys = action->shortcut().toString(QKeySequence::NativeText);
    action->setIcon(iconOf(icon));
    action->setIconVisibleInMenu(false);
    action->setToolTip(keys.isEmpty() ? help : tr("%1 (%2)").arg(help, keys));
    auto* button = new QToolButton;
    button->setObjectName(action->objectName() + "Tool");
    button->setDefaultAction(action);
    button->setAccessibleName(help);
    button->setAutoRaise(true);
    button->setMinimumHeight(controlHeight(fontMetrics()) + 4);
    if (word.isEmpty()) {
        button->setMinimumWidth(button->minimumHeight());
    } else {
        action->setIconText(word);
        button->setToolButtonStyle(Qt::ToolButtonTextBesideIcon);
    }
    m_row->addWidget(button);
    return button;
}

bool ToolBar::eventFilter(QObject*, QEvent* event) {
    if (event->type() == QEvent::Resize)
        fitBesideMenus();
    return false;
}

void ToolBar::fitBesideMenus() {
    const QMenuBar& bar = *m_workbench.menuBar();
    const int left = bar.actionGeometry(bar.actions().last()).right() + 20;
    int lacking = m_fullWidth + 5 * fontMetrics().height() - (bar.width() - left);
    for (QToolButton* button : m_worded) {
        button->setToolButtonStyle(lacking > 0 ? Qt::ToolButtonIconOnly : Qt::ToolButtonTextBesideIcon);
        lacking -= fontMetrics().horizontalAdvance(button->text()) + fontMetrics().height();
    }
    setGeometry(left, 0, bar.width() - left, bar.height() - 1);
}

void ToolBar::followShown() {
    const ArrayRef& shown = m_workbench.shown();
    m_title->setText(shown.array ? shownText(shown.array->name) : QString());
    m_timeline->setVisible(shown.source && shown.source->steps());
}

} // namespace tg::ui
