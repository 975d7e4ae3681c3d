#pragma once

#include "core/array/dtype.h"
#include "core/io/codecs/codecs.h"
#include "core/text/json.h"

#include <functional>
#include <optional>

namespace tg::zarr {

/// Nothing where it cannot be told beforehand, as for strings or compressed data.
using Size = std::optional<int64_t>;

/// One step between a chunk's items and its stored bytes.
struct Codec {
    /// The caller checks the size of the result.
    std::function<Bytes(const Bytes& stored, ExpectedSize)> decode;
    /// What encoding makes of a size. Not set for a compressor.
    std::function<int64_t(int64_t)> storedSize;
    std::string name;
};

// Each knows its own codecs by the names that numcodecs has for them, and gives nothing for others.

/// Compressors, the shuffle and checksums.
std::optional<Codec> byteCodecNamed(std::string_view name, const Json& settings);
/// Those that change numbers.
std::optional<Codec> filterNamed(std::string_view name, const Json& settings);

/// Version 3's own `scale_offset` and `cast_value`. They are told the dtype that they were given to encode,
/// if that is known, and leave there the one that they made.
std::optional<Codec> valueCodecNamed(std::string_view name, const Json& settings,
                                     std::optional<DType>& dtype);

} // namespace tg::zarr
