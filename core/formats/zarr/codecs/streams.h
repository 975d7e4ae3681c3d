#pragma once

#include "core/formats/zarr/codecs/codec.h"
#include "core/io/codecs/deflate.h"

namespace tg::zarr {

// These take memory as the data turns out to need it, up to what is due. Each reads on
// through streams that have been joined, as numcodecs does.

Bytes inflateStream(DeflateFrame frame, const Bytes& stored, Due due);
Bytes unpackZstdStream(const Bytes& stored, Due due);
Bytes unpackBzip2(const Bytes& stored, Due due);
Codec lzmaCodec(const Json& settings);

} // namespace tg::zarr
