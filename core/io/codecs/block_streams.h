#pragma once

#include "core/io/codecs/codecs.h"

// The codecs behind `codecNamed` that cut their input into blocks. A compressed stream begins with its whole
// size and that of a block, and each block with its stored size. Those numbers are big-endian.
namespace tg {

/// A block that LZ4 could not shorten is stored as it is.
Bytes decodeLz4Blocks(const Bytes& stored, ExpectedSize expected, const CodecSettings&);

/// A block holds the first bit of each of its items, then the second, and so on. The last items, if they are
/// fewer than eight, follow unchanged.
Bytes decodeBitshuffle(const Bytes& stored, ExpectedSize expected, const CodecSettings& settings);
Bytes decodeBitshuffleLz4(const Bytes& stored, ExpectedSize expected, const CodecSettings& settings);
Bytes decodeBitshuffleZstd(const Bytes& stored, ExpectedSize expected, const CodecSettings& settings);

} // namespace tg
