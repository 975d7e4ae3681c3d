#pragma once

#include "app/hdf5/library.h"

namespace tg::hdf5 {

/// Throws unless every source from which a virtual dataset takes the values of `selection` can be read.
/// For one that cannot, libhdf5 would give the fill value without a word.
void requireSources(hid_t dataset, hid_t creation, hid_t selection);

} // namespace tg::hdf5
