#pragma once

#include "core/array/dtype.h"

namespace tg {

/// One of ggml's ways to store a tensor's values, in blocks along its last axis.
struct GgmlType {
    uint32_t id;
    std::string_view name;
    int64_t blockValues;
    int64_t blockBytes;
    /// Of the values that we give. Nothing for a type that we do not decode.
    std::optional<DType> dtype;
    /// Decodes one block. Null for plain numbers.
    void (*dequantise)(const uint8_t* block, float* values);
};

/// Null if it is unknown.
const GgmlType* ggmlType(uint32_t id);

} // namespace tg
