#include "ui/features/samples/sample_tools.h"

namespace tg::ui {

void installSampleExport(Workbench&, SampleTools&) {}

} // namespace tg::ui
