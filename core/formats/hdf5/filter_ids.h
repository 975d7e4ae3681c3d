#pragma once

namespace tg::hdf5 {

/// The numbers that the HDF Group has given to the filters that we know. libhdf5 decodes SZIP, N-bit
/// and scale-offset.
enum FilterId {
    Gzip = 1,
    Shuffle = 2,
    Fletcher32 = 3,
    Szip = 4,
    NBit = 5,
    ScaleOffset = 6,
    Lzf = 32000,
    Blosc = 32001,
    Zstd = 32015
};

} // namespace tg::hdf5
