#pragma once

#include "core/array/array.h"
#include "core/io/bytes/byte_source.h"

#include <bit>

namespace tg {

struct GgufTensor {
    std::string name;
    Shape shape; ///< In NumPy's order, which is the reverse of the file's. Not yet validated.
    uint32_t type = 0;
    int64_t offset = 0; ///< From the header's `dataOffset`. Not yet validated.
};

/// A float, or a list of them, among the metadata.
struct GgufFloats {
    std::string key;
    DType dtype;
    Shape shape;
    int64_t offset;
};

struct GgufHeader {
    std::endian order = std::endian::little;
    /// Long lists, such as a vocabulary, are abbreviated.
    Attributes metadata;
    std::vector<GgufTensor> tensors;
    int64_t dataOffset = 0;
    int64_t alignment = 32;
    /// Those that hold a NaN or an infinity.
    std::vector<GgufFloats> notFinite;
    /// All of tokenizer.ggml.tokens, if they were to be kept.
    std::vector<std::string> tokens;
};

enum class GgufTokens { Skipped, Kept };

GgufHeader readGgufHeader(const ByteSourcePtr& file, Job& job, GgufTokens tokens = GgufTokens::Skipped);

} // namespace tg
