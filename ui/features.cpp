#include "ui/features.h"

#include "ui/workbench.h"

namespace tg::ui {

void installFeatures(Workbench& workbench) {
    installBasicViews(workbench);
    installRecords(workbench);
    installDatasets(workbench);
    installVineyard(workbench);
}

} // namespace tg::ui
