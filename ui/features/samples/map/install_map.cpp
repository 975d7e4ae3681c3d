#include "ui/features/samples/sample_tools.h"

namespace tg::ui {

void installMap(Workbench&, SampleTools&) {}

} // namespace tg::ui
