#pragma once

#include "core/formats/format.h"

namespace tg {

/// CIFAR-10 and CIFAR-100, as pickles or binary files: one batch, or a folder or archive of them. They become
/// `train/images`, `train/labels` and so on. Other files are listed as they would be without them.
extern const Format cifarFormat;

} // namespace tg
