#pragma once

#include "core/formats/hdf5/column.h"

namespace tg::hdf5 {

/// Has libhdf5 read the values, piece by piece. That works for any type, filter and layout that it knows,
/// but on one core.
Chunked layoutThroughLibrary(const Column& column);

} // namespace tg::hdf5
