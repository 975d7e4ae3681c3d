#include "ui/features.h"

namespace tg::ui {

void installSharing(Workbench&) {}

} // namespace tg::ui
