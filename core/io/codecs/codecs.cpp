#include "core/io/codecs/codecs.h"

#include "core/base/error.h"
#include "core/io/codecs/block_streams.h"
#include "core/io/codecs/compressors.h"
#include "core/io/codecs/interleave.h"
#include "core/os/shared_library.h"

#include <QtEndian>
#include <isa-l/crc.h>
#include <libdeflate.h>

#include <array>

namespace tg {
namespace {

constinit os::SharedLibrary libisal(TENSORGLASS_LIBISAL, "checking a CRC-32C");
TENSORGLASS_LAZY_FUNCTION(libisal, crc32_iscsi);

/// From all first bytes, then all second bytes and so on, back to items. Bytes beyond the last whole
/// item are copied.
Bytes unshuffle(const Bytes& stored, ExpectedSize, const CodecSettings& settings) {
    const int64_t itemSize = settings.itemSize;
    if (itemSize <= 1 || itemSize >= stored.size())
        return stored;
    Bytes out = Bytes::allocate(stored.size());
    const int64_t count = stored.size() / itemSize;
    interleave(stored.data(), itemSize, count, out.writable().data());
    std::ranges::copy(stored.text().substr(count * itemSize), out.writable().begin() + count * itemSize);
    return out;
}

/// Over big-endian words, with sums from 1 to 65,535 that are 0 only while every word is.
uint32_t fletcher32(const Bytes& bytes) {
    const auto reduced = [](uint64_t sum) { return sum == 0 ? 0 : (sum - 1) % 0xffff + 1; };
    constexpr int64_t run = 1 << 20; // The sums of so many bytes fit.
    uint64_t low = 0;
    uint64_t high = 0;
    const int64_t even = bytes.size() & ~int64_t{1};
    for (int64_t begin = 0; begin < even; begin += run) {
        for (int64_t at = begin, end = std::min(even, begin + run); at < end; at += 2) {
            low += qFromBigEndian<quint16>(bytes.data() + at);
            high += low;
        }
        low = reduced(low);
        high = reduced(high);
    }
    if (even < bytes.size()) {
        low += bytes.data()[even] << 8;
        high += low;
    }
    return static_cast<uint32_t>(reduced(high) << 16 | reduced(low));
}

constexpr int64_t checksumBytes = 4;

struct ChecksumAlgorithm {
    std::string_view title;
    uint32_t (*compute)(const Bytes&);
};

constexpr ChecksumAlgorithm crc32Sum{
    "CRC-32", [](const Bytes& bytes) { return libdeflate_crc32(0, bytes.data(), bytes.size()); }};
constexpr ChecksumAlgorithm crc32cSum{"CRC-32C", [](const Bytes& bytes) { return crc32c(bytes.text()); }};
constexpr ChecksumAlgorithm adler32Sum{
    "Adler-32", [](const Bytes& bytes) { return libdeflate_adler32(1, bytes.data(), bytes.size()); }};
constexpr ChecksumAlgorithm fletcher32Sum{"Fletcher-32", fletcher32};

template <const ChecksumAlgorithm& algorithm>
Bytes withoutChecksum(const Bytes& stored, ExpectedSize, const CodecSettings& settings) {
    const int64_t size = stored.size() - checksumBytes;
    if (size < 0)
        fail(ErrorKind::Truncated, "it is truncated: it has no room for its {} checksum", algorithm.title);
    Bytes content = stored.part(settings.isChecksumFirst ? checksumBytes : 0, size);
    const auto stated = qFromLittleEndian<quint32>(stored.data() + (settings.isChecksumFirst ? 0 : size));
    const uint32_t sum = algorithm.compute(content);
    const uint32_t swapped = (sum & 0x00ff00ff) << 8 | (sum >> 8 & 0x00ff00ff);
    if (stated != sum && !(settings.allowsSwappedChecksum && stated == swapped))
        fail(ErrorKind::Damaged, "it is damaged: its {} checksum does not match", algorithm.title);
    return content;
}

constexpr auto byteCodecs = std::to_array<ByteCodec>({
    {"gzip", decodeGzip},
    {"zlib", decodeZlib},
    {"zstd", decodeZstd},
    {"blosc", decodeBlosc},
    {"lz4", decodeLz4},
    {"lzf", decodeLzf},
    {"bz2", decodeBzip2},
    {"lzma", decodeLzma},
    {"lz4-blocks", decodeLz4Blocks},
    {"bitshuffle-lz4", decodeBitshuffleLz4},
    {"bitshuffle-zstd", decodeBitshuffleZstd},
    {"bitshuffle", decodeBitshuffle, 0},
    {"shuffle", unshuffle, 0},
    {"crc32", withoutChecksum<crc32Sum>, checksumBytes},
    {"crc32c", withoutChecksum<crc32cSum>, checksumBytes},
    {"adler32", withoutChecksum<adler32Sum>, checksumBytes},
    {"fletcher32", withoutChecksum<fletcher32Sum>, checksumBytes},
});

} // namespace

void requireChunkLimit(int64_t bytes) {
    if (bytes > limits::chunkBytes)
        fail(ErrorKind::OverLimit, "it decodes to more than the limit of 2 GiB for one chunk");
}

void ExpectedSize::requireRoom(std::string_view codec, int64_t bytes) const {
    if (exact && bytes > *exact)
        fail(ErrorKind::Damaged, "it is damaged: its {} data holds more than the stated {} bytes", codec,
             *exact);
    if (bytes > most && isBounded())
        fail(ErrorKind::Damaged, "it is damaged: its {} data holds far more than its chunk needs", codec);
    requireChunkLimit(bytes);
}

const ByteCodec* codecNamed(std::string_view name) {
    const auto* codec = std::ranges::find(byteCodecs, name, &ByteCodec::name);
    return codec != byteCodecs.end() ? codec : nullptr;
}

uint32_t crc32c(std::string_view bytes) {
    auto* data = reinterpret_cast<unsigned char*>(const_cast<char*>(bytes.data()));
    return ~crc32_iscsi(data, static_cast<int>(bytes.size()), ~0U);
}

} // namespace tg
