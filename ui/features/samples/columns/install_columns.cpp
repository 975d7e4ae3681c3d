#include "ui/features/samples/sample_tools.h"

namespace tg::ui {

void installColumns(Workbench&, SampleTools&) {}

} // namespace tg::ui
