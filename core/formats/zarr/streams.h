#pragma once

#include "core/array/limits.h"
#include "core/formats/zarr/codec.h"
#include "core/io/deflate.h"

namespace tg::zarr {

void requireChunkLimit(int64_t bytes);

// These take memory as the data turns out to need it, up to `size` or else the limit for a chunk.

Bytes inflateStream(DeflateFrame frame, const Bytes& stored);
Bytes unpackZstdStream(const Bytes& stored);
Bytes unpackBzip2(const Bytes& stored, Size size);
Codec lzmaCodec(const Json& settings);

} // namespace tg::zarr
