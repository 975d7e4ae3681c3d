#include "ui/features/feature.h"
#include "ui/features/plots/figure_dialog.h"
#include "ui/features/workbench.h"
#include "ui/views/montage/montage_view.h"
#include "ui/views/plot/line_view.h"
#include "ui/views/plot/plane_view.h"
#include "ui/views/table/table_view.h"

#include <QAction>
#include <QToolButton>

namespace tg::ui {
namespace {

QToolButton* profileToggleIn(const Workbench& workbench) {
    return workbench.currentView() ? workbench.currentView()->profileToggle() : nullptr;
}

void addActions(Workbench& workbench) {
    auto* figure = new QAction(QObject::tr("Save Fi&gure…"), &workbench);
    figure->setObjectName("saveFigure");
    figure->setShortcut(QKeySequence("Ctrl+S"));
    QObject::connect(figure, &QAction::triggered, &workbench,
                     [&workbench] { FigureDialog::openIn(workbench); });
    workbench.addMenuAction(Workbench::Menu::Export, figure);

    auto* profile = new QAction(QObject::tr("Ro&w and Column Profile"), &workbench);
    profile->setObjectName("profile");
    profile->setShortcut(QKeySequence("Ctrl+Shift+P"));
    QObject::connect(profile, &QAction::triggered, &workbench, [&workbench] {
        if (QToolButton* toggle = profileToggleIn(workbench))
            toggle->toggle();
    });
    workbench.addMenuAction(Workbench::Menu::Analyse, profile);

    const auto enable = [&workbench, figure, profile] {
        figure->setEnabled(workbench.currentView() != nullptr);
        profile->setEnabled(profileToggleIn(workbench) != nullptr);
    };
    enable();
    QObject::connect(&workbench, &Workbench::viewChanged, &workbench, enable);
}

/// Null unless the view on show has outliers to clip.
QToolButton* clipToggleIn(const Workbench& workbench) {
    const View* view = workbench.currentView();
    for (QToolButton* toggle : view ? view->findChildren<QToolButton*>("clip") : QList<QToolButton*>()) {
        if (toggle->isEnabled() && toggle->isVisibleTo(view))
            return toggle;
    }
    return nullptr;
}

void addClipAction(Workbench& workbench) {
    auto* clip = new QAction(QObject::tr("Clip Outliers"), &workbench);
    clip->setObjectName("clipOutliers");
    clip->setCheckable(true);
    QObject::connect(clip, &QAction::triggered, &workbench, [&workbench] {
        if (QToolButton* toggle = clipToggleIn(workbench))
            toggle->click();
    });
    workbench.addMenuAction(Workbench::Menu::View, clip);
    const auto follow = [&workbench, clip] {
        const QToolButton* toggle = clipToggleIn(workbench);
        clip->setEnabled(toggle != nullptr);
        clip->setChecked(toggle && toggle->isChecked());
    };
    follow();
    for (const auto signal : {&Workbench::viewChanged, &Workbench::displayChanged})
        QObject::connect(&workbench, signal, &workbench, follow);
}

/// Null unless the view on show is one of the two tables.
CellSheet* sheetIn(const Workbench& workbench) {
    const View* view = workbench.currentView();
    const bool isTable = view && (view->traits().id == u"table" || view->traits().id == u"samples");
    return isTable ? view->findChild<CellSheet*>() : nullptr;
}

void addTableActions(Workbench& workbench, TableView& table) {
    auto* goTo = new QAction(QObject::tr("Go to a Row"), &workbench);
    goTo->setShortcut(QKeySequence("Ctrl+G"));
    QObject::connect(goTo, &QAction::triggered, &workbench, [&workbench] {
        if (CellSheet* sheet = sheetIn(workbench))
            sheet->askForRow();
    });
    workbench.addMenuAction(Workbench::Menu::Go, goTo);

    auto* values = new QAction(QObject::tr("Values of the Row"), &workbench);
    values->setShortcut(QKeySequence("Ctrl+R"));
    QObject::connect(values, &QAction::triggered, table.rowToggle(), &QToolButton::toggle);
    workbench.addMenuAction(Workbench::Menu::View, values);

    const auto enable = [&workbench, &table, goTo, values] {
        goTo->setEnabled(sheetIn(workbench) != nullptr);
        values->setEnabled(workbench.currentView() == &table && !table.rowToggle()->isHidden());
    };
    enable();
    QObject::connect(&workbench, &Workbench::viewChanged, &workbench, enable);
}

} // namespace

void installPlots(Workbench& workbench) {
    workbench.addView(new PlaneView(PlaneView::Kind::Heatmap, workbench.jobs()));
    workbench.addView(new PlaneView(PlaneView::Kind::Image, workbench.jobs()));
    workbench.addView(new LineView(workbench.jobs()));
    auto* table = new TableView(workbench.jobs(), TableView::Mode::Standalone);
    workbench.addView(table);
    workbench.addView(new MontageView(workbench.jobs()));
    addActions(workbench);
    addClipAction(workbench);
    addTableActions(workbench, *table);
}

} // namespace tg::ui
