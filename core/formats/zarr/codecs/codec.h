#pragma once

#include "core/array/bytes.h"
#include "core/base/limits.h"
#include "core/text/json.h"

#include <functional>
#include <optional>

namespace tg::zarr {

/// Nothing where it cannot be told beforehand, as for strings or compressed data.
using Size = std::optional<int64_t>;

/// What a codec should decode to.
struct Due {
    Size size;
    /// The size, or else a bound on it.
    int64_t most = limits::chunkBytes;

    /// Throws if so many bytes are too many.
    void requireRoom(std::string_view codec, int64_t bytes) const;
};

void requireChunkLimit(int64_t bytes);

/// One step between a chunk's items and its stored bytes.
struct Codec {
    /// The caller checks the size of the result.
    std::function<Bytes(const Bytes& stored, Due)> decode;
    /// What encoding makes of a size. Not set for a compressor.
    std::function<int64_t(int64_t)> storedSize;
    std::string name;
};

// Each knows its own codecs by the names that numcodecs has for them, and gives nothing for others.

std::optional<Codec> compressorNamed(std::string_view name, const Json& settings);
std::optional<Codec> checksumNamed(std::string_view name, const Json& settings);
/// Those that change numbers.
std::optional<Codec> filterNamed(std::string_view name, const Json& settings);

} // namespace tg::zarr
