#include "core/formats/tiff/segments.h"

#include "core/engine/strided_copy.h"
#include "core/io/codecs/codecs.h"
#include "core/io/codecs/interleave.h"

#include <cmath>
#include <cstring>

namespace tg::tiff {
namespace {

Bytes withBitsReversed(const Bytes& stored) {
    Bytes bytes = copyOf(stored);
    for (uint8_t& byte : bytes.writable()) {
        byte = byte >> 4 | byte << 4;
        byte = (byte & 0xcc) >> 2 | (byte & 0x33) << 2;
        byte = (byte & 0xaa) >> 1 | (byte & 0x55) << 1;
    }
    return bytes;
}

Bytes decompressStream(std::string_view codecName, const PageFormat& format, const StoredSegment& segment) {
    const ByteCodec& codec = *codecNamed(codecName);
    const int64_t bytes = segment.rows * format.rowBytes();
    const Result<Bytes> exact =
        attempt([&] { return codec.decode(segment.bytes, ExpectedSize::exactly(bytes), {}); });
    if (exact)
        return *exact;
    if (!segment.mayBePadded && segment.usedRows == segment.rows)
        throw exact.error();
    const int64_t most = segment.mayBePadded ? 2 * format.segment[Rows] * format.rowBytes() + MiB : bytes;
    return codec.decode(segment.bytes, {.most = std::min(most, limits::chunkBytes)}, {});
}

template <typename T> void sumDifferences(std::span<uint8_t> row, size_t distance) {
    T* values = reinterpret_cast<T*>(row.data());
    for (size_t i = distance; i < row.size() / sizeof(T); ++i)
        values[i] += values[i - distance];
}

/// Predictor 3 stores differences of bytes, and the most significant byte of every value first.
Bytes undoFloatPredictor(const PageFormat& format, const uint8_t* row) {
    Bytes planes = copyOf({nullptr, row, format.rowBytes()});
    sumDifferences<uint8_t>(planes.writable(), format.segment[Samples]);
    Bytes bigEndian = Bytes::allocate(planes.size());
    interleave(planes.data(), format.bits / 8, planes.size() / (format.bits / 8),
               bigEndian.writable().data());
    return bigEndian;
}

/// Whole bytes follow the file's byte order. Other widths begin at a byte's highest bit in any file.
uint64_t sampleAt(const uint8_t* row, int64_t position, int64_t bits, std::endian order) {
    uint64_t value = 0;
    if (bits % 8 == 0 && order == std::endian::little) {
        std::memcpy(&value, row + position * (bits / 8), bits / 8);
        return value;
    }
    for (int64_t at = position * bits, left = bits; left > 0;) {
        const int64_t taken = std::min(left, 8 - at % 8);
        value = value << taken | (row[at / 8] >> (8 - at % 8 - taken) & ((1U << taken) - 1));
        at += taken;
        left -= taken;
    }
    return value;
}

/// It has a sign, 7 bits of exponent and 16 of fraction.
float float24(uint64_t bits) {
    const int exponent = static_cast<int>(bits >> 16 & 0x7f);
    const auto fraction = static_cast<float>(bits & 0xffff);
    float magnitude =
        exponent == 0 ? std::ldexp(fraction, -78) : std::ldexp(fraction + 0x10000, exponent - 79);
    if (exponent == 0x7f)
        magnitude = fraction == 0 ? INFINITY : NAN;
    return bits >> 23 != 0 ? -magnitude : magnitude;
}

/// For samples that are narrower than their dtype.
void widenRow(const PageFormat& format, std::endian order, const uint8_t* row, std::span<uint8_t> out) {
    const bool hasTwoParts = format.sampleFormat == ComplexInteger;
    const int64_t bits = format.bits / (hasTwoParts ? 2 : 1);
    const auto signedAt = [&](int64_t i) {
        return static_cast<int64_t>(sampleAt(row, i, bits, order) << (64 - bits)) >> (64 - bits);
    };
    const auto fill = [&]<typename T>(T, auto valueAt) {
        for (int64_t i = 0; T & value : std::span(reinterpret_cast<T*>(out.data()), out.size() / sizeof(T)))
            value = static_cast<T>(valueAt(i++));
    };
    if (hasTwoParts)
        return bits == 16 ? fill(float{}, signedAt) : fill(double{}, signedAt);
    if (format.sampleFormat == FloatingPoint)
        return fill(float{}, [&](int64_t i) { return float24(sampleAt(row, i, bits, order)); });
    if (bits == 1 && format.sampleFormat != SignedInteger)
        return fill(uint8_t{}, [&](int64_t i) { return row[i >> 3] >> (~i & 7) & 1; });
    visitNumeric(*format.dtype(), [&]<typename T>(T type) {
        if constexpr (std::is_integral_v<T> && std::is_signed_v<T>)
            fill(type, signedAt);
        else if constexpr (std::is_integral_v<T>)
            fill(type, [&](int64_t i) { return sampleAt(row, i, bits, order); });
    });
}

} // namespace

Bytes decompress(const PageFormat& format, const StoredSegment& segment) {
    StoredSegment ordered = segment;
    if (format.hasReversedBits)
        ordered.bytes = withBitsReversed(segment.bytes);
    const Codec codec = format.codec();
    Bytes rows = ordered.bytes;
    if (codec == Codec::Deflate || codec == Codec::Zstd || codec == Codec::Lzma)
        rows = decompressStream(codec == Codec::Deflate ? "zlib"
                                : codec == Codec::Zstd  ? "zstd"
                                                        : "lzma",
                                format, ordered);
    else if (codec != Codec::None)
        rows = decompressWithLibtiff(format, ordered);
    if (rows.size() < segment.usedRows * format.rowBytes())
        fail(ErrorKind::Damaged, "it is damaged: it holds {} bytes, where {} belong", rows.size(),
             segment.usedRows * format.rowBytes());
    return rows;
}

void unpackRow(const PageFormat& format, std::endian order, const uint8_t* row, std::span<uint8_t> out) {
    Bytes restored;
    if (format.predictor == 3) {
        restored = undoFloatPredictor(format, row);
        row = restored.data();
        order = std::endian::big;
    }
    const DType dtype = *format.dtype();
    if (format.bits != 8 * dtypeSize(dtype))
        return widenRow(format, order, row, out);
    std::memcpy(out.data(), row, out.size());
    if (order != std::endian::native)
        swapByteOrder(dtype, out);
    // As in libtiff, this takes the bits of a float for an integer.
    if (format.predictor == 2) {
        constexpr std::array bySize{sumDifferences<uint8_t>, sumDifferences<uint16_t>,
                                    sumDifferences<uint32_t>, sumDifferences<uint64_t>};
        bySize[std::countr_zero(static_cast<uint64_t>(format.bits / 8))](out, format.segment[Samples]);
    }
}

} // namespace tg::tiff
