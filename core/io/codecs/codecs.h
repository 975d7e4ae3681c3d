#pragma once

#include "core/array/bytes.h"
#include "core/base/limits.h"

#include <algorithm>
#include <optional>
#include <vector>

namespace tg {

/// What is known, before decoding, of the size of the result.
struct ExpectedSize {
    /// Nothing where it cannot be told, as for strings, or between two compressors.
    std::optional<int64_t> exact;
    /// The exact size, or else a bound on it.
    int64_t most = limits::chunkBytes;
    /// Memory in which the codec may put a result of just that size, to save its caller a copy.
    std::span<uint8_t> destination;

    static ExpectedSize exactly(int64_t size) { return {size, size}; }

    /// Whether `most` says more than the limit for any chunk does.
    bool isBounded() const { return exact || most < limits::chunkBytes; }
    /// Throws, naming the codec, if so many bytes are too many.
    void requireRoom(std::string_view codec, int64_t bytes) const;
};

/// Throws OverLimit if one chunk may not have so many bytes.
void requireChunkLimit(int64_t bytes);

/// More than any compressor makes of `size` bytes, though never beyond the limit for a chunk. Where one
/// compressor follows another, this is all that is known of the size between them.
constexpr int64_t compressedBound(int64_t size) {
    size = std::min(size, limits::chunkBytes);
    return std::min(size + size / 4 + 64 * KiB, limits::chunkBytes);
}

/// One filter of an LZMA stream that has no header to name them. What is not set is liblzma's default.
struct LzmaFilter {
    static constexpr size_t longestChain = 4;

    uint64_t id = 0;
    std::optional<uint32_t> preset;
    std::optional<uint32_t> dictionarySize;
    std::optional<uint32_t> literalContextBits;
    std::optional<uint32_t> literalPositionBits;
    std::optional<uint32_t> positionBits;
    std::optional<uint32_t> deltaDistance;
    std::optional<uint32_t> startOffset;

    bool hasValidPreset() const;
};

/// What a codec cannot learn from the stored bytes. Each reads only the members that concern it.
struct CodecSettings {
    /// For "shuffle" and the bitshuffles.
    int64_t itemSize = 1;
    /// For a bitshuffle whose data does not say: how many items a block has. 0 is its library's default.
    int64_t blockItems = 0;
    /// A checksum comes before the data, and not after it.
    bool isChecksumFirst = false;
    /// A checksum also passes with the two bytes of each of its halves swapped.
    bool allowsSwappedChecksum = false;
    /// For "lzma", if the stream is raw. At most LzmaFilter::longestChain.
    std::optional<std::vector<LzmaFilter>> lzmaFilters;
};

/// A compressor, a shuffle or a checksum: one step from a chunk's stored bytes towards its values. It
/// knows no format. A format translates its own names and settings, and removes any framing of its own.
struct ByteCodec {
    std::string_view name;
    /// Takes no more memory than the expected size allows and the stored bytes can fill. The result may
    /// still have another size than expected, so the caller checks that.
    Bytes (*decode)(const Bytes& stored, ExpectedSize, const CodecSettings&);
    /// How many bytes encoding adds. Nothing for a compressor.
    std::optional<int64_t> addedBytes;
};

/// Null if there is no such codec. codecs.cpp lists them.
const ByteCodec* codecNamed(std::string_view name);

uint32_t crc32c(std::string_view bytes);

} // namespace tg
