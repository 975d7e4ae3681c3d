#pragma once

#include "core/formats/format.h"

namespace tg {

/// Zarr 2 and 3: a store, one of its metadata files, or any folder or zip that has a store inside.
extern const Format zarrFormat;

} // namespace tg
