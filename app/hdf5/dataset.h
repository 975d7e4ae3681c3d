#pragma once

#include "app/hdf5/library.h"

namespace tg::hdf5 {

wire::Dataset describeDataset(hid_t dataset);

/// The shape of a chunk, from a chunked dataset's creation properties.
Shape chunkShapeIn(hid_t creation);

} // namespace tg::hdf5
