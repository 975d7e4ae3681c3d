#pragma once

#include "core/array/array.h"

// Each makes a Strided array of stored numbers give the values that PyTorch means by them.
namespace tg::pytorch {

/// From pairs of 16-bit floats to complex64.
void widenComplex(Array& array);

/// From bytes that hold two float4 each. The last axis doubles.
void unpackFloat4(Array& array);

/// Applies the flags with which PyTorch puts off these two operations.
void negateOrConjugate(Array& array, bool negates, bool conjugates);

/// To float32: (stored - zero point) × scale. Both are 1-D: along `axis`, or of one value without it.
void dequantise(Array& array, ArrayPtr scales, ArrayPtr zeroPoints, std::optional<size_t> axis);

/// From the first item of a Strided array to the end of its last, in bytes. No stride is negative.
int64_t spanOf(const Array& array);

/// The parts of a torch.sparse_coo tensor. `array` has its shape and dtype already.
Sparse coordinateLayout(const Array& array, const Array& indices, Array values);

/// The parts of a torch.sparse_csr tensor, whose `axis` 0 is compressed, or of a sparse_csc one.
Sparse compressedLayout(const Array& array, size_t axis, Array starts, const Array& indices, Array values);

} // namespace tg::pytorch
