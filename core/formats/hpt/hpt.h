#pragma once

#include "core/formats/format.h"
#include "core/formats/writer.h"

#include <array>

namespace tg {

extern const Format hptFormat;
extern const Writer hptWriter;

inline constexpr std::string_view hptMagic = "FASTTENSOR";
/// The magic is followed by the header's offset, as this many characters.
inline constexpr int64_t hptOffsetDigits = 20;
inline constexpr int64_t hptFirstChunk = std::ssize(hptMagic) + hptOffsetDigits;

struct HptType {
    std::string_view name;
    DType dtype;
};

/// Hpt names a complex type for one of its parts.
inline constexpr auto hptTypes = std::to_array<HptType>({
    {"bool", DType::Bool},
    {"i8", DType::Int8},
    {"i16", DType::Int16},
    {"i32", DType::Int32},
    {"i64", DType::Int64},
    {"u8", DType::UInt8},
    {"u16", DType::UInt16},
    {"u32", DType::UInt32},
    {"u64", DType::UInt64},
    {"f16", DType::Float16},
    {"bf16", DType::BFloat16},
    {"f32", DType::Float32},
    {"f64", DType::Float64},
    {"c32", DType::Complex64},
    {"c64", DType::Complex128},
});

} // namespace tg
