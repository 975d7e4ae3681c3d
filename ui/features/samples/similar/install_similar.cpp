#include "ui/features/samples/sample_tools.h"

namespace tg::ui {

void installSimilar(Workbench&, SampleTools&) {}

} // namespace tg::ui
