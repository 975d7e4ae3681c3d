#pragma once

#include "ui/features/compare/comparer.h"
#include "ui/features/workbench.h"

namespace tg::ui {

/// Asks where to save the table as CSV, with its pairs in `order`. It first compares those that have no
/// result yet, so that the file is whole however early it is asked for.
void askToExportComparison(Workbench& workbench, const Comparer& comparer, const std::vector<int>& order);

} // namespace tg::ui
