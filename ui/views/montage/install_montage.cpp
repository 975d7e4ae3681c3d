#include "ui/features.h"
#include "ui/views/montage/montage_view.h"
#include "ui/workbench.h"

namespace tg::ui {

void installMontage(Workbench& workbench) {
    workbench.addView(new MontageView(workbench.jobs()));
}

} // namespace tg::ui
