#pragma once

#include "core/formats/numpy/item_layout.h"
#include "core/formats/zarr/chunks.h"

namespace tg::zarr {

/// The chunks of one array, and what they hold.
struct Values {
    Chunks chunks;
    ItemLayout item;
    Bytes fill; ///< From fillItemOf.
    uint64_t cacheOwner = newCacheOwner();
};

/// The layout of one column of an array of this shape.
Chunked columnLayout(const std::shared_ptr<const Values>& values, const Shape& shape, const Column& column);

} // namespace tg::zarr
