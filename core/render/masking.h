#pragma once

#include "core/array/array.h"

namespace tg {

/// Whether a NaN in it stands for a value that the file leaves out, such as land in a map of the sea, rather
/// than for a computation that went wrong.
inline bool masksWithNan(const Array& array) {
    return array.bookkeeping.find("_FillValue") || array.bookkeeping.find("missing_value");
}

/// For an array that is computed from such ones.
inline void markAsMasked(Array& array) {
    array.bookkeeping.emplace_back("_FillValue", std::numeric_limits<double>::quiet_NaN());
}

} // namespace tg
