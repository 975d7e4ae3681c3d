#include "ui/features/feature.h"
#include "ui/features/workbench.h"
#include "ui/views/montage/montage_view.h"

namespace tg::ui {

void installMontage(Workbench& workbench) {
    workbench.addView(new MontageView(workbench.jobs()));
}

} // namespace tg::ui
