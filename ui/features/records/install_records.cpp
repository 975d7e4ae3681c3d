#include "ui/features/feature.h"
#include "ui/features/records/export_entries.h"
#include "ui/features/records/feature_panel.h"
#include "ui/features/records/name_files.h"
#include "ui/features/records/record_navigator.h"
#include "ui/features/records/record_view.h"
#include "ui/views/entries/entries_view.h"

namespace tg::ui {

void installRecords(Workbench& workbench) {
    QAction* exporting = exportEntriesAction(workbench);
    workbench.addMenuAction(Workbench::Menu::Export, exporting);
    workbench.addView(new EntriesView(workbench.jobs(), exporting));
    workbench.addView(new RecordView(workbench));

    auto* features = new FeaturePanel(workbench);
    workbench.addBottomPanel(features);
    workbench.addMenuAction(Workbench::Menu::View, features->toggle());
    auto* names = new NameFiles(workbench);
    workbench.addStrip(new RecordNavigator(workbench, {features->toggle(), names->choosing()}));
}

} // namespace tg::ui
