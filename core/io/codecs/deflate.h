#pragma once

#include "core/array/bytes.h"

namespace tg {

/// What surrounds DEFLATE data: nothing (RFC 1951), zlib's frame (1950) or gzip's (1952).
enum class DeflateFrame { Raw, Zlib, Gzip };

/// The most that `storedBytes` of DEFLATE data can inflate to.
int64_t inflatedBound(int64_t storedBytes);

/// Inflates one whole stream, which must fill `out` exactly and pass its frame's checksum.
void inflateWhole(DeflateFrame frame, const Bytes& stored, std::span<uint8_t> out);

/// `level` is as zlib's, from 1 to 9.
Bytes deflateWhole(DeflateFrame frame, std::string_view plain, int level);

/// One gzip member, compressed for speed.
Bytes gzipWhole(std::string_view plain);

} // namespace tg
