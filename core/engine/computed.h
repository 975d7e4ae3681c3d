#pragma once

#include "core/array/array.h"

namespace tg {

// For arrays whose values are worked out from those of others.

/// Chunks of about `valuesEach` values that follow each other in row-major order.
Chunked computedFrom(const Shape& shape, int64_t valuesEach, int64_t bytesPerValue,
                     const std::function<Block(const Box&, Job&)>& compute);

/// `readBox`, which on reaching the last value also verifies the checksum that covers them all.
Block readForChunk(const Array& array, const Box& box, Job& job);

} // namespace tg
