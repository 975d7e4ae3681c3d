#pragma once

#include "core/array/array.h"
#include "core/array/slice.h"

// What the name and the shape of an array tell of its part in a model. Nothing here reads.
namespace tg::ui {

/// The axes of a bank of convolution filters.
struct FilterAxes {
    int out = 0;
    int in = 1;
    int rows = 2;
    int columns = 3;

    /// Whether the slice has several filters, and more than a line of each.
    bool areKeptBy(const Slice& slice) const;
};

/// For PyTorch's and ONNX's (out, in, h, w), Keras's (h, w, in, out) and MLX's (out, h, w, in), also after
/// the steps of a stack. Nothing if the shape and the name leave a doubt.
std::optional<FilterAxes> filterAxesOf(const Array& array);

/// Whether it is a layer's parameters, or an optimiser's state for them.
bool holdsWeights(const Array& array);
bool isNamedAsEmbedding(const Array& array);

/// Without the steps, if it is a stack.
Shape shapeOfStep(const Array& array);

} // namespace tg::ui
