#pragma once

#include "core/array/array.h"

// MATLAB's classes and names, in every version of its files.
namespace tg::matlab {

/// In one file, counting each cell and each field of each struct.
inline constexpr int64_t mostArrays = 500'000;
[[noreturn]] void failTooManyArrays();

/// Of "double", "int8", "logical" and their like. Nothing for any other class.
std::optional<DType> dtypeOfClass(std::string_view className);
/// The dtype that holds complex values of a numeric class.
DType complexDtypeOf(DType real);

/// Real numbers in another real dtype. Throws Damaged for a value that it does not hold.
Block castNumbers(const Block& stored, DType dtype);
/// MATLAB stores numbers in the smallest type that holds them. This gives them their class again.
Array withDtype(Array stored, DType dtype);

/// The index of the element that comes `position`th in column-major order.
Index indexOfElement(int64_t position, const Shape& shape);
/// What a child of a cell or struct array is called: "3" in a vector, and otherwise "1,2".
std::string elementLabel(int64_t position, const Shape& shape);
/// Those of the group that stands for a cell or struct array.
Attributes containerAttributes(std::string_view className, const Shape& shape);

/// The layout of an object or a function handle, whose stored numbers are not its value.
Unreadable undecodedObject(std::string_view className);

} // namespace tg::matlab
