#pragma once

#include "core/io/bytes/byte_source.h"

#include <functional>

namespace tg {

/// Turns each block of `storedBytes` into `plainBytes`, without looking at its neighbours.
struct BlockCode {
    int64_t storedBytes;
    int64_t plainBytes;
    /// Decodes whole blocks, from number `first` on. `plain` is aligned for any dtype; `stored` is not.
    std::function<void(int64_t first, const uint8_t* stored, std::span<uint8_t> plain, Job&)> decode;
};

/// The decoded bytes of `count` blocks that begin at `offset`. A read decodes just the blocks that it
/// touches, so packed or quantised values can be Strided like any others.
ByteSourcePtr blockSource(ByteSourcePtr stored, int64_t offset, int64_t count, BlockCode code);

/// Gives a byte to each value of 4 or 6 `bits`. The first value lies in the lowest bits.
BlockCode bitUnpacking(int bits);

} // namespace tg
