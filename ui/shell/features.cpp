#include "ui/features/feature.h"

#include "ui/features/workbench.h"

namespace tg::ui {

void installFeatures(Workbench& workbench) {
    installPlots(workbench);

    installScan(workbench);
    installCompare(workbench);
    installSharing(workbench);
    installNavigation(workbench);
    installUrls(workbench);
    installDatasets(workbench);
    installRecords(workbench);
    installVineyard(workbench);
}

} // namespace tg::ui
