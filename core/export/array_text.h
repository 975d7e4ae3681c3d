#pragma once

#include "core/array/array.h"

namespace tg {

/// The slice as NumPy prints it: past 1,000 values, only three at each end of each axis, and only
/// those are read. Unlike NumPy, it prints every digit.
std::string abbreviatedText(const Array& array, const Slice& slice, Job& job);

} // namespace tg
