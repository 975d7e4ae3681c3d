#pragma once

#include "core/io/codecs/codecs.h"

// The compressors behind `codecNamed`. Gzip, zstd, bzip2 and xz read on through streams that are joined.
namespace tg {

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
