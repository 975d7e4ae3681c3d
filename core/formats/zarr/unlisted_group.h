#pragma once

#include "core/formats/zarr/chunks.h"
#include "core/source/source.h"

namespace tg::zarr {

/// A group on a server, without consolidated metadata. It finds arrays by name, and whatever asks for
/// a list of them is told why there is none.
SourcePtr unlistedGroup(Node group, StoreContext context);

} // namespace tg::zarr
