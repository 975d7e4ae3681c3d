#include "ui/features/samples/sample_tools.h"

namespace tg::ui {

void installAudit(Workbench&, SampleTools&) {}

} // namespace tg::ui
