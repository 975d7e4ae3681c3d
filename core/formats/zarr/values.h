#pragma once

#include "core/formats/numpy/item_layout.h"
#include "core/formats/zarr/chunks.h"

namespace tg::zarr {

/// The chunks of one array, and what they hold.
struct Values {
    Chunks chunks;
    ItemLayout item;
    Bytes fill; ///< From fillItemOf.
    CacheOwner cacheOwner;
};

/// The layout of one column of an array of this shape.
Chunked columnLayout(const std::shared_ptr<const Values>& values, const Shape& shape, const Column& column);

/// Strings of varying length have the size 0. Of `chunk`, only the byte order and string codec count.
ItemLayout itemLayoutOf(const Node& array, const Packing& chunk);

/// One number, spelt as a fill value is.
Block scalarOf(const Json& value, DType dtype);

/// The fill value as a chunk would store it, or the string itself if its length varies.
Bytes fillItemOf(const Node& array, const ItemLayout& item, const Packing& chunk);

} // namespace tg::zarr
