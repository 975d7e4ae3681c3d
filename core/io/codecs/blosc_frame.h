#pragma once

#include "core/io/bytes/byte_source.h"

// The usual frames of Blosc 1: those in LZ4 or zstd, without a bitshuffle. libblosc would copy each stream
// that is stored as it is, and unshuffle a whole block for one of its values.
namespace tg {

/// False, with nothing written, unless it is such a frame of just that size.
bool decodeUsualBlosc(const Bytes& frame, std::span<uint8_t> out);

/// The `size` bytes that such a frame holds, for a reader of a few in rising order. Only the blocks that hold
/// those are decompressed. Null for any other frame.
ByteSourcePtr bloscSource(const Bytes& frame, int64_t size);

} // namespace tg
