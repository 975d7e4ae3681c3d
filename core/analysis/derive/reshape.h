#pragma once

#include "core/array/array.h"

namespace tg {

/// Reads "28, 28", "(-1, 3)" or "8x64". Throws Usage.
Shape parseLengths(std::string_view text);

/// `lengths` as a shape of `count` values. One of them may be -1, which is worked out. Throws Usage.
Shape shapeOfCount(Shape lengths, int64_t count);

/// The same values in row-major order under another shape, as NumPy's `reshape` gives them.
ArrayPtr reshaped(const ArrayPtr& array, const Shape& lengths);

} // namespace tg
