#pragma once

#include "core/formats/zarr/node.h"

namespace tg::zarr {

/// The array's metadata, in which each shuffle filter of version 2 states the size that it worked with.
/// netCDF-C gives that as 0, or not at all.
Json withShuffleSizes(const Node& array);

} // namespace tg::zarr
