#pragma once

#include "core/formats/vineyard/tensor.h"

namespace tg::vineyard {

/// Tensors of one type that fill a grid.
struct Partitions {
    Shape shape;
    std::vector<AxisCuts> grid;
    /// One for each cell, in row-major order. Empty partitions have no cell.
    std::vector<Tensor> tensors;
    DType dtype = DType::UInt8;

    static Partitions only(const Tensor& tensor);
    /// Fits together the members of a GlobalTensor. The server checks none of this, so it may throw.
    static Partitions of(const Json& global);
};

bool isGlobalTensor(const Json& object);

} // namespace tg::vineyard
