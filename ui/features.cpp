#include "ui/features.h"

#include "ui/workbench.h"

namespace tg::ui {

void installFeatures(Workbench& workbench) {
    installBasicViews(workbench);
    installRecords(workbench);
}

} // namespace tg::ui
