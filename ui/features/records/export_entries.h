#pragma once

#include "ui/features/workbench.h"

namespace tg::ui {

/// Writes "indices", "values" and "shape" of a sparse array into one file, in the background.
void exportEntries(Workbench& workbench, const ArrayPtr& array, const QString& target);

/// Asks where to, and is enabled while a sparse array is on show.
QAction* exportEntriesAction(Workbench& workbench);

} // namespace tg::ui
