#include "core/formats/text_table/cell_ends.h"

#include <array>
#include <bit>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/formats/text_table/cell_ends_kernels.cpp"
#include <hwy/foreach_target.h>

#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace tg::text_table::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

/// A bit for each byte of a step.
struct ByteKinds {
    uint64_t separators = 0;
    uint64_t feeds = 0;
    uint64_t returns = 0;
    uint64_t quotes = 0;
};

HWY_INLINE ByteKinds kindsAt(const char* text, char separator) {
    const hn::CappedTag<int8_t, cellEndsStep> tag;
    ByteKinds kinds;
    for (size_t i = 0; i < cellEndsStep; i += hn::Lanes(tag)) {
        const auto bytes = hn::LoadU(tag, reinterpret_cast<const int8_t*>(text) + i);
        const auto bitsOf = [&](auto mask) HWY_ATTR {
            uint64_t bits = 0;
            hn::StoreMaskBits(tag, mask, reinterpret_cast<uint8_t*>(&bits));
            return bits << i;
        };
        kinds.separators |= bitsOf(hn::Eq(bytes, hn::Set(tag, separator)));
        kinds.feeds |= bitsOf(hn::Eq(bytes, hn::Set(tag, '\n')));
        kinds.returns |= bitsOf(hn::Eq(bytes, hn::Set(tag, '\r')));
        kinds.quotes |= bitsOf(hn::Eq(bytes, hn::Set(tag, '"')));
    }
    return kinds;
}

/// Each bit becomes the parity of those up to it.
HWY_INLINE uint64_t runningParity(uint64_t bits) {
    for (int shift = 1; shift < 64; shift *= 2)
        bits ^= bits << shift;
    return bits;
}

/// The bytes that follow those of `bits`. `before` holds the bits of the last step, and gets these.
HWY_INLINE uint64_t following(uint64_t bits, uint64_t& before) {
    const uint64_t next = bits << 1 | before >> 63;
    before = bits;
    return next;
}

bool cellEndsKernel(std::string_view text, char separator, bool hasQuotes, CellEnds* ends) {
    int32_t* out = ends->offsets;
    int64_t lines = 0;
    int64_t returns = 0;
    uint64_t inside = 0; // From an opening quote to the byte before the closing one.
    uint64_t lastBreaks = UINT64_MAX;
    uint64_t lastCloses = 0;
    uint64_t lastReturns = 0;
    std::array<char, cellEndsStep> tail{};
    for (size_t at = 0; at < text.size(); at += cellEndsStep) {
        const char* bytes = text.data() + at;
        if (text.size() - at < tail.size()) {
            text.copy(tail.data(), tail.size(), at);
            bytes = tail.data();
        }
        const ByteKinds kinds = kindsAt(bytes, separator);
        uint64_t marks = kinds.separators | kinds.feeds;
        uint64_t faults = following(kinds.returns, lastReturns) & ~kinds.feeds;
        if (hasQuotes && (kinds.quotes | (inside | lastCloses) >> 63) != 0) {
            // A doubled quote counts as one that closes and one that opens.
            inside = runningParity(kinds.quotes) ^ (0 - (inside >> 63));
            const uint64_t opens = kinds.quotes & inside, closes = kinds.quotes & ~inside;
            marks &= ~inside;
            faults |= (kinds.feeds | kinds.returns) & inside;
            faults |= opens & ~following(marks | closes, lastBreaks);
            faults |= following(closes, lastCloses) & ~(marks | kinds.returns | opens);
        } else {
            lastBreaks = marks;
        }
        if (faults != 0)
            return false;
        lines += std::popcount(kinds.feeds);
        returns += std::popcount(kinds.returns);
        // Writing too many is quicker than a branch for each.
        int32_t* const end = out + std::popcount(marks);
        do {
            for (int i = 0; i < 8; ++i, marks &= marks - 1)
                *out++ = static_cast<int32_t>(at) + std::countr_zero(marks);
        } while (out < end);
        out = end;
    }
    ends->cells = out - ends->offsets;
    ends->lines = lines;
    ends->returns = returns;
    return true;
}

} // namespace tg::text_table::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tg::text_table {

HWY_EXPORT(cellEndsKernel);

bool findCellEnds(std::string_view text, char separator, bool hasQuotes, CellEnds& ends) {
    return HWY_DYNAMIC_DISPATCH(cellEndsKernel)(text, separator, hasQuotes, &ends);
}

} // namespace tg::text_table
#endif
