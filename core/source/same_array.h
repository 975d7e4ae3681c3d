#pragma once

#include "core/array/array.h"

namespace tg {

/// Whether both describe the same values in the same way, as two copies of one array do. It reads nothing, so
/// arrays from two openings of a file differ. So do lists and sparse arrays, without `makeComparable`.
bool isSameArray(const Array& a, const Array& b);

/// Lets `isSameArray` know the copies that are made of it from now on.
void makeComparable(Array& array);

} // namespace tg
