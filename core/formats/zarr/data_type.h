#pragma once

#include "core/formats/numpy/item_layout.h"
#include "core/formats/zarr/codecs/pipeline.h"
#include "core/formats/zarr/node.h"

namespace tg::zarr {

/// Strings of varying length have the size 0. Of `chunk`, only the byte order and string codec count.
ItemLayout itemLayoutOf(const Node& array, const Packing& chunk);

/// The fill value as a chunk would store it, or the string itself if its length varies.
Bytes fillItemOf(const Node& array, const ItemLayout& item, const Packing& chunk);

} // namespace tg::zarr
