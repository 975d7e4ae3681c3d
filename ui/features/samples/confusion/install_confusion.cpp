#include "ui/features/samples/sample_tools.h"

namespace tg::ui {

void installConfusion(Workbench&, SampleTools&) {}

} // namespace tg::ui
