#include "ui/features.h"

namespace tg::ui {

void installScan(Workbench&) {}

} // namespace tg::ui
