#pragma once

#include "app/hdf5/library.h"

namespace tg::hdf5 {

/// A field of an item, and how its values are had from an item in memory.
struct Member {
    enum class Reading { Copy, Convert, Text };

    wire::Field field;
    Handle type; ///< Of one value, also in a list.
    Reading reading = Reading::Copy;
    hid_t target = H5I_INVALID_HID; ///< What it converts to.
};

/// Compound types are flattened, with names such as "/position/x".
std::vector<Member> membersOf(hid_t type);
/// Whether the type's items are laid out otherwise in memory than in the file.
bool holdsPointers(hid_t type);
/// Of an item in a file whose addresses have that size.
int64_t storedSizeOf(hid_t type, int64_t addressSize);
/// Whether it is libhdf5 2's own type for complex numbers.
bool isNativeComplex(hid_t type);
/// Whether it is that, or a pair of floats, as h5py and MATLAB store a complex number.
bool isComplex(hid_t type);

} // namespace tg::hdf5
