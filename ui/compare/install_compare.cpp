#include "ui/features.h"

namespace tg::ui {

void installCompare(Workbench&) {}

} // namespace tg::ui
