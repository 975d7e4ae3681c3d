#pragma once

#include "app/hdf5/library.h"

namespace tg::hdf5 {

/// A float laid out as IEEE 754 does it. HDF5 knows floats only by their layout.
struct FloatFormat {
    std::string_view dtype;
    size_t exponentBits;
    size_t mantissaBits;

    size_t bytes() const { return (exponentBits + mantissaBits) / 8 + 1; }
    size_t bias() const { return (size_t{1} << (exponentBits - 1)) - 1; }
    /// Little-endian.
    Handle type() const;
};

/// Null if there is none, as with the next two.
const FloatFormat* floatFormatNamed(std::string_view dtype);
const FloatFormat* formatOfFloat(hid_t type);
/// float32 or float64, if it has every value of the type.
const FloatFormat* formatThatHolds(hid_t type);

} // namespace tg::hdf5
