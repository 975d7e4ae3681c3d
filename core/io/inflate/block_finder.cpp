#include "core/io/inflate/block_finder.h"

#include <bit>

namespace tg::flate {
namespace {

/// How many of the 128 patterns of 7 bits are used by three codes, given their lengths in 3 bits each.
constexpr auto patternsUsed = [] {
    std::array<uint8_t, 512> all{};
    for (size_t lengths = 1; lengths < all.size(); ++lengths)
        all[lengths] = static_cast<uint8_t>(all[lengths / 8] + (lengths % 8 > 0 ? 128 >> lengths % 8 : 0));
    return all;
}();

/// Whether the code for the code lengths is complete, which leaves about one place in 250.
bool hasCompleteHeaderCode(const Input& input, int64_t bit, uint64_t header) {
    const uint64_t lengths = input.peek(bit + 17) & ((1ULL << 3 * (4 + (header >> 13 & 15))) - 1);
    int used = 0;
#pragma GCC unroll 7
    for (int shift = 0; shift < 57; shift += 9)
        used += patternsUsed[lengths >> shift & 511];
    return used == 128;
}

} // namespace

bool findDynamicBlock(const Input& input, int64_t fromBit, int64_t toBit, bool seeksFinalBlocks,
                      BlockDecoder& decoder) {
    constexpr int64_t placesAtOnce = 40;
    for (int64_t first = fromBit; first < toBit; first += placesAtOnce) {
        // A bit stays set where the type is 2, and neither count of codes is 30 or 31.
        const uint64_t bits = input.peek(first);
        const uint64_t fourOnes = bits & bits >> 1 & bits >> 2 & bits >> 3;
        uint64_t places = ~bits >> 1 & bits >> 2 & ~fourOnes >> 4 & ~fourOnes >> 9;
        places &=
            (seeksFinalBlocks ? UINT64_MAX : ~bits) & ((1ULL << std::min(placesAtOnce, toBit - first)) - 1);
        for (; places != 0; places &= places - 1) {
            const int place = std::countr_zero(places);
            if (hasCompleteHeaderCode(input, first + place, bits >> place) &&
                decoder.tryDynamicBlock(input, first + place))
                return true;
        }
    }
    return false;
}

} // namespace tg::flate
