#pragma once

#include "core/array/array.h"

namespace tg {

/// Reads a box that is not empty from the chunks that it touches, each decoded once, in parallel.
Block readChunked(DType dtype, const Chunked& layout, const Box& box, Job& job);

} // namespace tg
