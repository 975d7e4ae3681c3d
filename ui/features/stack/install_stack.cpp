#include "ui/features/feature.h"
#include "ui/features/stack/stack_offer.h"
#include "ui/features/stack/step_comparison.h"
#include "ui/widgets/axis_controls.h"

namespace tg::ui {

void installStack(Workbench& workbench) {
    workbench.addStrip(new StackOffer(workbench));
    workbench.findChild<AxisControls*>()->addTool(new StepComparison(workbench));
}

} // namespace tg::ui
