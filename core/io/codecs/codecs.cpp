#include "core/io/codecs/codecs.h"

#include "core/base/error.h"
#include "core/io/codecs/interleave.h"

#include <QtEndian>
#include <blosc.h>
#include <zstd.h>
#include <zstd_errors.h>

#include <algorithm>

namespace tg {
namespace {

void requireSize(std::string_view codec, size_t decoded, size_t stated) {
    if (decoded != stated)
        fail(ErrorKind::Damaged, "it is damaged: its {} data holds {} bytes, not the stated {}", codec,
             decoded, stated);
}

} // namespace

void decodeZstd(const Bytes& stored, std::span<uint8_t> out) {
    const size_t result = ZSTD_decompress(out.data(), out.size(), stored.data(), stored.size());
    if (ZSTD_getErrorCode(result) == ZSTD_error_memory_allocation)
        throw std::bad_alloc();
    if (ZSTD_isError(result) != 0)
        fail(ErrorKind::Damaged, "it is damaged: its zstd data does not decode to the stated {} bytes ({})",
             out.size(), ZSTD_getErrorName(result));
    requireSize("zstd", result, out.size());
}

void decodeBlosc(const Bytes& stored, std::span<uint8_t> out) {
    size_t size = 0;
    if (blosc_cbuffer_validate(stored.data(), stored.size(), &size) != 0)
        fail(ErrorKind::Damaged, "it is damaged: its Blosc header is invalid, or it is cut short");
    requireSize("Blosc", size, out.size());
    if (blosc_decompress_ctx(stored.data(), out.data(), out.size(), 1) != std::ssize(out))
        fail(ErrorKind::Damaged, "it is damaged: its Blosc data is invalid");
}

void unshuffle(const Bytes& shuffled, int64_t itemSize, std::span<uint8_t> out) {
    requireSize("shuffled", shuffled.size(), out.size());
    const int64_t count = shuffled.size() / itemSize;
    interleave(shuffled.data(), itemSize, count, out.data());
    std::ranges::copy(shuffled.text().substr(count * itemSize), out.begin() + count * itemSize);
}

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

} // namespace tg
