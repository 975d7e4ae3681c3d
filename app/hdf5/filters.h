#pragma once

namespace tg::hdf5 {

/// Teaches libhdf5 to decode LZF, Blosc and zstd. The program decodes them itself, except around
/// values that only libhdf5 can read, such as strings of varying length.
void registerFilters();

} // namespace tg::hdf5
