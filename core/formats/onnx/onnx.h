#pragma once

#include "core/formats/format.h"

namespace tg {

/// A ModelProto, or a lone TensorProto.
extern const Format onnxFormat;

/// The keys of the files in which an ONNX model keeps external data. None for any other source.
std::vector<std::string> onnxDataFilesOf(const Source& source);

} // namespace tg
