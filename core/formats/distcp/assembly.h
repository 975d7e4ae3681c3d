#pragma once

#include "core/array/array.h"

namespace tg::distcp {

/// A box of a tensor, which is stored as an array of its own. It is not empty.
struct Part {
    Index origin;
    Shape shape;
    /// Gives an array of that shape, and of the tensor's dtype.
    std::function<ArrayPtr(Job&)> open;
    /// Opening it decompresses all of it, so its values are cached and the array is not kept.
    bool isPacked = false;
};

/// The layout of a tensor that `parts` make up. It opens none until it is read. Throws unless they
/// hold each value exactly once.
Chunked assembled(DType dtype, const Shape& shape, std::vector<Part> parts);

} // namespace tg::distcp
