#include "ui/features/feature.h"
#include "ui/features/records/export_entries.h"
#include "ui/features/records/feature_panel.h"
#include "ui/features/records/name_files.h"
#include "ui/features/records/record_navigator.h"
#include "ui/features/records/record_view.h"
#include "ui/views/entries/entries_view.h"

#include <QAction>

namespace tg::ui {

void installRecords(Workbench& workbench) {
    QAction* exporting = exportEntriesAction(workbench);
    workbench.addMenuAction(Workbench::Menu::Export, exporting);
    workbench.addView(new EntriesView(workbench.jobs(), exporting));

    auto* features = new FeaturePanel(workbench);
    workbench.addBottomPanel(features);
    workbench.addMenuAction(Workbench::Menu::View, features->toggle());
    auto* names = new NameFiles(workbench);
    auto* navigator = new RecordNavigator(workbench, {features->toggle(), names->choosing()});
    workbench.addStrip(navigator);
    QObject::connect(features, &FeaturePanel::chosen, navigator, &RecordNavigator::showFeature);
}

void installRecordPage(Workbench& workbench) {
    auto* page = new RecordView(workbench);
    workbench.addView(page);
    auto* showPage = new QAction(QObject::tr("Values of the Record"), &workbench);
    showPage->setEnabled(false);
    QObject::connect(showPage, &QAction::triggered, &workbench,
                     [&workbench] { workbench.navigator().adjust(ChooseView{RecordView::id}); });
    QObject::connect(&workbench, &Workbench::viewChanged, showPage, [&workbench, page, showPage] {
        showPage->setEnabled(workbench.currentView() && page->accepts(workbench.shown()));
    });
    workbench.addMenuAction(Workbench::Menu::View, showPage);
}

} // namespace tg::ui
