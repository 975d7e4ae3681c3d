#include "ui/features/samples/sample_tools.h"

namespace tg::ui {

void installSampleTable(Workbench&, SampleTools&) {}

} // namespace tg::ui
