#pragma once

#include "ui/state/array_ref.h"

namespace tg::ui {

/// Whether it has class names, or it or its file is called as labels are: `labels`, `y_train`, `pred`.
bool isNamedAsLabels(const ArrayRef& shown);

/// What its codes are called: by the array itself, or else as in the gallery of the images that it labels.
/// It may read, and gives none rather than an error.
Categories namesOfCodes(const ArrayRef& shown, Job& job);

} // namespace tg::ui
