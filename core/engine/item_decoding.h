#pragma once

#include "core/array/array.h"

namespace tg {

/// Turns packed items, encoded as `layout` says, into a Block. Unless `mayOverwrite`, `items` is
/// copied before any change.
Block decodeItems(DType dtype, const Shape& shape, const Strided& layout, Bytes items, bool mayOverwrite);

} // namespace tg
