#pragma once

#include "core/array/array.h"

namespace tg {

/// For each axis of a result, the axis that it was, or nothing for a new one of length 1. Only axes of
/// length 1 may be left out.
using AxisOrder = std::vector<std::optional<size_t>>;

/// As NumPy's `transpose`. It reads nothing, and the result is read in the order that suits the storage.
/// Throws unless the array is readable, and has neither items nor columns.
ArrayPtr transposed(const ArrayPtr& array, const AxisOrder& order);

/// The values of a block, without its validity.
Block transposed(const Block& block, const AxisOrder& order);

} // namespace tg
