#pragma once

#include "core/array/array.h"

// The steps that decode one variable. Each leaves the attributes alone, and adds a note if it cannot
// apply them.
namespace tg::cf {

/// Empty unless the attribute is text.
std::string textOf(const Attributes& attributes, std::string_view name);

/// The stored values that stand for a missing one. A long double holds any of them exactly.
using Fills = std::vector<long double>;

/// What a variable's attributes say of its stored numbers.
struct Packing {
    /// The stored dtype, with the sign that `_Unsigned` gives it.
    DType dtype = DType::UInt8;
    Fills fills;
    std::optional<double> scale;
    std::optional<double> offset;
    /// Of the values once they are masked or scaled.
    DType unpackedType = DType::Float64;
    /// The scale or the offset is not a number, so neither is applied.
    bool isScaleUnusable = false;

    bool isScaled() const { return scale || offset; }
};

Packing packingOf(Array& stored);

/// Scaled, and with NaN for the fills. `array` has the packing's dtype.
Array unpacked(const Array& array, const Packing& packing);

/// Whether `units` reads like "days since 2000-01-01".
bool countsFromDate(std::string_view units);

/// As datetime64, with NaT for the fills. If NumPy cannot hold the dates, the error says why.
Result<Array> asDates(const Array& numbers, const Fills& fills, const std::string& units,
                      std::string calendar, Job& job);

/// As the timedelta64 that xarray has named in the attribute "dtype". Nothing if it has not.
std::optional<Array> asDurations(const Array& numbers, const Fills& fills, const std::string& units);

/// The characters along the last axis, as one string.
Array joinedCharacters(const Array& characters);

/// Strings in the named encoding, as UTF-8.
Array asUtf8(Array strings, const std::string& encoding);

} // namespace tg::cf
