#pragma once

#include "core/base/limits.h"

#include <algorithm>

namespace tg {

/// The most that a stored byte can stand for, in Blosc too. A block of 128 KiB takes 4 bytes in zstd.
inline constexpr int64_t bestZstdRatio = 32 * KiB;

/// More than any compressor makes of `size` bytes, though never beyond the limit for a chunk. Where one
/// compressor follows another, this is all that is known of the size between them.
constexpr int64_t compressedBound(int64_t size) {
    size = std::min(size, limits::chunkBytes);
    return std::min(size + size / 4 + 64 * KiB, limits::chunkBytes);
}

} // namespace tg
