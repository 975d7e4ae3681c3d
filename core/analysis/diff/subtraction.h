#pragma once

#include "core/array/array.h"

namespace tg {

/// What to do with a difference of integers or times that an int64 cannot hold.
enum class Overflow {
    Refuse, ///< The result is exact, and reading such a value throws.
    Round,  ///< The result is float64, rounded after the subtraction.
};

/// A - B, computed when it is read: int64, timedelta64, float64 or complex128. It is zero wherever the
/// two are alike, also in a NaN or Inf. Strings give a bool that says where they differ.
/// Throws if an array is unreadable, the shapes differ, or the dtypes never meet.
ArrayPtr subtracted(const ArrayPtr& a, const ArrayPtr& b, Overflow overflow);

} // namespace tg
