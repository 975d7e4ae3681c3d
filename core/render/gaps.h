#pragma once

#include "core/array/array.h"
#include "core/array/convert.h"

#include <bit>

// Missing values among the doubles that a picture is made from.
namespace tg {

/// Whether plots can draw it: each index has a number, or else a missing value.
inline bool isPlottable(const Array& array) {
    return array.dtype != DType::String && !array.items() && !array.table();
}

/// Stands for a missing value. It is a NaN, so no scale places it, but not one that arithmetic gives.
inline constexpr double gapValue = std::bit_cast<double>(uint64_t{0x7ff8'6d69'7373'0001});

inline bool isGap(double value) {
    return std::bit_cast<uint64_t>(value) == std::bit_cast<uint64_t>(gapValue);
}

/// The numbers of `block` as float64, with `gapValue` for each that is missing.
Block doublesWithGaps(const Block& block, ComplexPart part = ComplexPart::Magnitude);

} // namespace tg
