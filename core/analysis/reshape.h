#pragma once

#include "core/array/array.h"

namespace tg {

/// Reads "28, 28", "(-1, 3)" or "8x64" as a shape of `count` values. One length may be -1. Throws Usage.
Shape parseShape(std::string_view text, int64_t count);

/// The same values in row-major order under another shape, as NumPy's `reshape` gives them.
ArrayPtr reshaped(const ArrayPtr& array, const Shape& shape);

} // namespace tg
