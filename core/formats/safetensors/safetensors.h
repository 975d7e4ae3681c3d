#pragma once

#include "core/formats/format.h"
#include "core/formats/writer.h"

#include <array>

namespace tg {

extern const Format safetensorsFormat;
extern const Writer safetensorsWriter;

/// The PythonRecipe for a tensor, whose key is its name in the file.
bool loadWithSafetensors(PythonLoader& loader);

inline constexpr std::string_view safetensorsMetadataKey = "__metadata__";

struct SafetensorsType {
    std::string_view name;
    DType dtype;
    int bits;
};

inline constexpr auto safetensorsTypes = std::to_array<SafetensorsType>({
    {"F32", DType::Float32, 32},
    {"BF16", DType::BFloat16, 16},
    {"F16", DType::Float16, 16},
    {"F64", DType::Float64, 64},
    {"BOOL", DType::Bool, 8},
    {"I8", DType::Int8, 8},
    {"I16", DType::Int16, 16},
    {"I32", DType::Int32, 32},
    {"I64", DType::Int64, 64},
    {"U8", DType::UInt8, 8},
    {"U16", DType::UInt16, 16},
    {"U32", DType::UInt32, 32},
    {"U64", DType::UInt64, 64},
    {"C64", DType::Complex64, 64},
    {"F8_E4M3", DType::Float8E4M3FN, 8},
    {"F8_E4M3FNUZ", DType::Float8E4M3FNUZ, 8},
    {"F8_E5M2", DType::Float8E5M2, 8},
    {"F8_E5M2FNUZ", DType::Float8E5M2FNUZ, 8},
    {"F8_E8M0", DType::Float8E8M0FNU, 8},
    {"F6_E2M3", DType::Float6E2M3FN, 6},
    {"F6_E3M2", DType::Float6E3M2FN, 6},
    {"F4", DType::Float4E2M1FN, 4},
});

} // namespace tg
