#pragma once

#include "core/formats/hdf5/column.h"

namespace tg::hdf5 {

/// The `size` bytes of a dataset whose values lie in plain files beside its own.
ByteSourcePtr externalBytes(const Dataset& dataset, int64_t size, Job& job);

} // namespace tg::hdf5
