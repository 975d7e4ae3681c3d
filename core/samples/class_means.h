#pragma once

#include "core/samples/dataset.h"

namespace tg {

/// The mean sample of each class, as float64, in one pass that also verifies the images. A class
/// without samples has NaN. Throws OverLimit if the means would crowd the memory budget.
Block classMeans(const Split& split, Job& job);

} // namespace tg
