#pragma once

#include "ui/workbench.h"

namespace tg::ui {

/// The selection, the slice, the frame on screen and the whole array, as far as they differ.
std::vector<ExportChoice> exportChoicesOnScreen(const Workbench& workbench);

/// All of these arrays, under names that differ.
ExportChoice exportChoiceOfSeveral(const std::vector<ArrayPtr>& arrays);

} // namespace tg::ui
