#pragma once

#include "core/formats/format.h"

namespace tg {

/// A folder or zip with IDX files that are named as MNIST's are. They become `train/images`,
/// `train/labels` and so on; with several sets in it, each set's name comes first. Other files are
/// listed as in any folder.
extern const Format mnistFormat;

/// The error for images and labels that cannot be paired by position, if they cannot.
std::optional<Error> countMismatch(const Array& images, const Array& labels);

} // namespace tg
