#pragma once

#include "core/array/array.h"

namespace tg {

/// Reads a box that is not empty, in rising order of offset, merging ranges that lie close.
Block readStrided(DType dtype, const Strided& layout, const Box& box, Job& job);

} // namespace tg
