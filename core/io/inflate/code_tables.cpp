#include "core/io/inflate/code_tables.h"

#include <algorithm>

namespace tg::flate {
namespace {

// What each symbol means (RFC 1951, 3.2.5), as an entry that still lacks the length of its code.

constexpr auto headerMeanings = [] {
    std::array<uint32_t, 19> all{};
    for (uint32_t symbol = 0; symbol < all.size(); ++symbol)
        all[symbol] = symbol << 16;
    return all;
}();

constexpr auto literalMeanings = [] {
    std::array<uint32_t, 288> all{};
    for (uint32_t symbol = 0; symbol < 256; ++symbol)
        all[symbol] = symbol << 16 | entry::literal;
    all[256] = entry::special | entry::endOfBlock;
    for (uint32_t i = 0, least = 3; i < 28; ++i) {
        const uint32_t extraBits = i < 8 ? 0 : i / 4 - 1;
        all[257 + i] = least << 16 | extraBits;
        least += 1 << extraBits;
    }
    all[285] = 258 << 16;
    all[286] = all[287] = entry::special;
    return all;
}();

constexpr auto distanceMeanings = [] {
    std::array<uint32_t, 32> all{};
    for (uint32_t i = 0, least = 1; i < 30; ++i) {
        const uint32_t extraBits = i < 4 ? 0 : i / 2 - 1;
        all[i] = least << 16 | extraBits;
        least += 1 << extraBits;
    }
    all[30] = all[31] = entry::special;
    return all;
}();

constexpr auto reversedBytes = [] {
    std::array<uint8_t, 256> all{};
    for (size_t byte = 1; byte < all.size(); ++byte)
        all[byte] = static_cast<uint8_t>(all[byte / 2] / 2 | (byte & 1) << 7);
    return all;
}();

/// Codes are stored from their highest bit, and all else from its lowest.
uint32_t reversed(uint32_t code, int length) {
    return (reversedBytes[code & 255] << 8 | reversedBytes[code >> 8]) >> (16 - length);
}

using LengthCounts = std::array<int, longestCode + 1>;

/// A code must use up all patterns of bits, unless it may be `lone`: of one 1-bit symbol, or of none.
bool isUsable(const LengthCounts& counts, bool mayBeLone) {
    int unused = 1 << longestCode;
    for (int length = 1; length <= longestCode; ++length)
        unused -= counts[length] << (longestCode - length);
    return unused == 0 || (mayBeLone && counts[1] <= 1 && unused == (2 - counts[1]) << (longestCode - 1));
}

bool fill(uint32_t* table, int rootBits, std::span<const uint8_t> lengths, const uint32_t* meanings,
          bool mayBeLone) {
    LengthCounts counts{};
    for (const uint8_t length : lengths)
        ++counts[length];
    if (!isUsable(counts, mayBeLone))
        return false;
    LengthCounts places{};
    for (int length = 1; length <= longestCode; ++length)
        places[length] = places[length - 1] + counts[length - 1];
    std::array<uint32_t, literalMeanings.size()> byLength;
    for (size_t symbol = 0; symbol < lengths.size(); ++symbol)
        byLength[places[lengths[symbol]]++] = meanings[symbol] + lengths[symbol] * 0x101;

    const uint32_t* next = byLength.data() + counts[0];
    uint32_t code = 0;
    table[0] = entry::special | 0x101;
    // The table doubles for each further bit, so that each short code is written only once.
    for (int length = 1; length <= rootBits; ++length, code *= 2) {
        std::copy_n(table, 1 << (length - 1), table + (1 << (length - 1)));
        for (int left = counts[length]; left > 0; --left)
            table[reversed(code++, length)] = *next++;
    }
    const uint32_t rootSize = 1 << rootBits;
    const uint32_t subtableSize = 1 << (longestCode - rootBits);
    uint32_t prefix = rootSize;
    uint32_t end = rootSize;
    for (int length = rootBits + 1; length <= longestCode; ++length, code *= 2) {
        for (int left = counts[length]; left > 0; --left, ++next) {
            const uint32_t bits = reversed(code++, length);
            if (bits % rootSize != prefix) {
                prefix = bits % rootSize;
                table[prefix] = end << 16 | entry::special | entry::subtable;
                end += subtableSize;
            }
            for (uint32_t i = bits >> rootBits; i < subtableSize; i += 1 << (length - rootBits))
                table[end - subtableSize + i] = *next;
        }
    }
    return true;
}

} // namespace

bool build(HeaderTable& table, std::span<const uint8_t> lengths) {
    return fill(table.entries.data(), table.rootBits, lengths, headerMeanings.data(), false);
}

bool build(LiteralTable& table, std::span<const uint8_t> lengths) {
    return fill(table.entries.data(), table.rootBits, lengths, literalMeanings.data(), true);
}

bool build(DistanceTable& table, std::span<const uint8_t> lengths) {
    return fill(table.entries.data(), table.rootBits, lengths, distanceMeanings.data(), true);
}

const CodeTables& fixedTables() {
    static const CodeTables tables = [] {
        CodeTables made{};
        std::array<uint8_t, literalMeanings.size()> lengths{};
        lengths.fill(8);
        std::fill(&lengths[144], &lengths[256], 9);
        std::fill(&lengths[256], &lengths[280], 7);
        build(made.literals, lengths);
        lengths.fill(5);
        build(made.distances, std::span(lengths).first(distanceMeanings.size()));
        return made;
    }();
    return tables;
}

} // namespace tg::flate
