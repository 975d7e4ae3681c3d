#include "ui/features.h"

namespace tg::ui {

void installMontage(Workbench&) {}

} // namespace tg::ui
