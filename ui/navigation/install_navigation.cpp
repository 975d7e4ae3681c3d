#include "ui/features.h"

namespace tg::ui {

void installNavigation(Workbench&) {}

} // namespace tg::ui
