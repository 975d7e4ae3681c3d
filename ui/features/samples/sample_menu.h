#pragma once

#include "ui/features/workbench.h"

namespace tg::ui {

class ContextMenu;

/// The entries about the current sample, and then `actions`, which take all that are selected.
void fillSampleMenu(ContextMenu& menu, Workbench& workbench, const QList<QAction*>& actions);

} // namespace tg::ui
