#include "ui/features/compare/compare_panel.h"
#include "ui/features/compare/compare_view.h"
#include "ui/features/feature.h"

namespace tg::ui {

void installCompare(Workbench& workbench) {
    auto* comparer = new Comparer(workbench.jobs(), workbench.sources());
    auto* view = new CompareView(workbench, *comparer);
    auto* panel = new ComparePanel(workbench, *comparer);
    comparer->setParent(panel);
    workbench.addView(view);
    workbench.addDockWidget(Qt::BottomDockWidgetArea, panel);

    auto* sources = new QAction(QObject::tr("&Compare Sources"), panel);
    auto* array = new QAction(QObject::tr("Compare This A&rray"), panel);
    sources->setShortcut(QKeySequence("Ctrl+Shift+D"));
    array->setShortcut(QKeySequence("Ctrl+Shift+A"));
    QObject::connect(sources, &QAction::triggered, panel, &ComparePanel::compareSources);
    QObject::connect(array, &QAction::triggered, panel, &ComparePanel::compareArray);
    auto* largest = new QAction(QObject::tr("Go to the Largest &Difference"), panel);
    largest->setIconText(QObject::tr("Largest difference"));
    largest->setToolTip(QObject::tr("Go to where this pair differs most (D)"));
    largest->setShortcut(QKeySequence("D"));
    QObject::connect(largest, &QAction::triggered, view, &CompareView::goToLargestDifference);
    panel->offer(largest);
    const std::array ofView{view->panes().flickAction(), view->panes().spreadAction(), largest};
    for (QAction* action : {sources, array, ofView[0], ofView[1], largest}) {
        action->setEnabled(false);
        workbench.addMenuAction(Workbench::Menu::Analyse, action);
    }
    QObject::connect(&workbench, &Workbench::shownChanged, panel, [=, &workbench] {
        sources->setEnabled(workbench.shown().source != nullptr);
        array->setEnabled(workbench.shown().array != nullptr);
    });
    QObject::connect(&workbench, &Workbench::viewChanged, view, [=, &workbench] {
        for (QAction* action : ofView)
            action->setEnabled(workbench.currentView() == view);
    });
}

} // namespace tg::ui
