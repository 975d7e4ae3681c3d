#include "ui/features/samples/sample_tools.h"
#include "ui/views/confusion/confusion_view.h"

namespace tg::ui {

void installConfusion(Workbench& workbench, SampleTools&) {
    workbench.addView(new ConfusionView(workbench.jobs(), workbench.samples()));
}

} // namespace tg::ui
