#pragma once

#include "core/io/codecs/codecs.h"

// The compressors behind `codecNamed`. Gzip, zstd, bzip2 and xz read on through streams that are joined.
namespace tg {

// The most that one stored byte can stand for. A block of 128 KiB takes 4 bytes in zstd, which is also
// the best of Blosc's compressors.
inline constexpr int64_t bestZstdRatio = 32 * KiB;
inline constexpr int64_t bestLz4Ratio = 256;
inline constexpr int64_t bestLzfRatio = 88;

/// Memory for `size` bytes, if no more are expected and the stored ones, which can hold at most `possible`,
/// may have as many.
Bytes roomFor(std::string_view codec, int64_t size, ExpectedSize expected, int64_t possible);

Bytes decodeGzip(const Bytes& stored, ExpectedSize expected, const CodecSettings&);
Bytes decodeZlib(const Bytes& stored, ExpectedSize expected, const CodecSettings&);
Bytes decodeZstd(const Bytes& stored, ExpectedSize expected, const CodecSettings&);
/// A frame of Blosc 1, with any of its compressors and shuffles.
Bytes decodeBlosc(const Bytes& stored, ExpectedSize expected, const CodecSettings&);
/// One block, without a frame or a size.
Bytes decodeLz4(const Bytes& stored, ExpectedSize expected, const CodecSettings&);
Bytes decodeLzf(const Bytes& stored, ExpectedSize expected, const CodecSettings&);
Bytes decodeBzip2(const Bytes& stored, ExpectedSize expected, const CodecSettings&);
/// Xz, the older .lzma, or a raw stream.
Bytes decodeLzma(const Bytes& stored, ExpectedSize expected, const CodecSettings& settings);

} // namespace tg
