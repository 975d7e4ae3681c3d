#pragma once

#include "core/array/array.h"

// MATLAB's text, in every version of its files.
namespace tg::matlab {

/// What one element of a char array is.
enum class CharUnit {
    CodePoint, ///< Or half of a UTF-16 pair.
    Utf8Byte,
};

/// In UTF-8, and without zeros at its end. What is no character becomes U+FFFD.
std::string textOfUnits(std::span<const uint32_t> units, CharUnit unit = CharUnit::CodePoint);

/// One string for each row of a char array, so that its second axis goes. `units` holds numbers, and has
/// MATLAB's shape. All else is as in `units`.
Array charRows(Array units, CharUnit unit = CharUnit::CodePoint);

/// Whether a char array of this shape is one string, as those in a cell of strings are.
bool isOneString(const Shape& shape);
/// The values of a cell of strings, which come in column-major order.
Block cellOfStrings(const Shape& shape, const std::vector<std::string>& strings);

} // namespace tg::matlab
