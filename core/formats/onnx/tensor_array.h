#pragma once

#include "core/formats/onnx/external_data.h"

namespace tg::onnx {

/// Describes a tensor of `file`, without its name. One that is damaged is Unreadable.
Array arrayOfTensor(const TensorProto& tensor, const StoredFile& file, const ExternalData& external);

/// The entries of a sparse tensor of this shape. `indices` are coordinates, or row-major positions.
Sparse sparseEntries(const Shape& shape, Array values, Array indices);

/// For a tensor whose key is what leads to it in Python, from `model` or from a lone `tensor`. `dataPath` is
/// set for external data, and is empty if that is not on disk.
PythonRecipe onnxRecipe(bool isLone, std::optional<std::string> dataPath);

} // namespace tg::onnx
