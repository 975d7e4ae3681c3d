#pragma once

#include "core/array/array.h"

namespace tg {

/// Reads a box that is not empty, in rising order of offset, merging ranges that lie close.
Block readStrided(DType dtype, const Strided& layout, const Box& box, Job& job);

/// Turns packed items, encoded as `layout` says, into a Block. Unless `mayOverwrite`, `items` is
/// copied before any change.
Block decodeItems(DType dtype, const Shape& shape, const Strided& layout, Bytes items, bool mayOverwrite);

} // namespace tg
