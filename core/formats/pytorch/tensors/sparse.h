#pragma once

#include "core/array/array.h"

namespace tg::pytorch {

/// The parts of a torch.sparse_coo tensor. `array` has its shape and dtype already.
Sparse coordinateLayout(const Array& array, const Array& indices, Array values);

/// The parts of a torch.sparse_csr tensor, whose `axis` 0 is compressed, or of a sparse_csc one.
Sparse compressedLayout(const Array& array, size_t axis, Array starts, const Array& indices, Array values);

} // namespace tg::pytorch
