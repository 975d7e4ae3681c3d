#include "ui/features/feature.h"
#include "ui/features/stack/stack_offer.h"
#include "ui/features/stack/step_comparison.h"

namespace tg::ui {

void installStack(Workbench& workbench) {
    workbench.addStrip(new StackOffer(workbench));
    workbench.addStrip(new StepComparison(workbench));
}

} // namespace tg::ui
