#pragma once

#include <array>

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
    Bzip2 = 307,
    Lzf = 32000,
    Blosc = 32001,
    Lz4 = 32004,
    Bitshuffle = 32008,
    Zstd = 32015
};

/// Those that libhdf5 takes from plugins. h5py brings LZF along, and hdf5plugin the others.
inline constexpr std::array pluginFilters{Bzip2, Lzf, Blosc, Lz4, Bitshuffle, Zstd};

} // namespace tg::hdf5
