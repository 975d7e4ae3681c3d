#pragma once

#include "core/formats/format.h"
#include "core/formats/writer.h"

#include <array>

namespace tg {

extern const Format idxFormat;
extern const Writer idxWriter;

struct IdxType {
    char code;
    DType dtype;
};

inline constexpr auto idxTypes = std::to_array<IdxType>({
    {0x08, DType::UInt8},
    {0x09, DType::Int8},
    {0x0b, DType::Int16},
    {0x0c, DType::Int32},
    {0x0d, DType::Float32},
    {0x0e, DType::Float64},
});

} // namespace tg
