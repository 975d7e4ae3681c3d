#pragma once

#include "core/formats/zarr/node.h"

namespace tg::zarr {

/// The settings of a version 2 codec. For a shuffle filter they state the size that it worked with, which
/// netCDF-C gives as 0, or not at all.
Json withShuffleSize(const Json& codec, const Node& array);

} // namespace tg::zarr
