#pragma once

#include "app/hdf5/library.h"

namespace tg::hdf5 {

/// The shortest path to the object at `address` in the file of `neighbour`. Empty for a null reference.
std::string pathOfObject(hid_t neighbour, haddr_t address);

} // namespace tg::hdf5
