#pragma once

#include "core/analysis/derive/reduction.h"

namespace tg {

/// A reduction of one box, whose results all fit in memory.
struct Fold {
    ArrayPtr array;
    Box box;
    std::vector<bool> isReduced; ///< For each axis of the array.
    Reduction reduction;
};

/// Streams the box. The results come in row-major order, and are given `shape`.
Block runFold(const Fold& fold, const Shape& shape, Job& job);

} // namespace tg
