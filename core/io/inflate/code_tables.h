#pragma once

#include <array>
#include <cstdint>
#include <span>

namespace tg::flate {

/// A Huffman code is decoded by a table, indexed by the next bits of the input. An entry holds, from its
/// lowest bits: how many bits the symbol takes with its extra bits (8), how many without them (4), the
/// flags below (4), and its literal, least length, least distance or subtable (16).
namespace entry {

constexpr uint32_t literal = 1 << 15;
/// Neither a literal nor part of a match. With no other flag, it is invalid.
constexpr uint32_t special = 1 << 14;
constexpr uint32_t subtable = 1 << 13;
constexpr uint32_t endOfBlock = 1 << 12;

constexpr uint32_t width(uint32_t entry) {
    return entry & 63;
}

/// `bits` begin with the symbol.
constexpr uint32_t value(uint32_t entry, uint64_t bits) {
    return (entry >> 16) + static_cast<uint32_t>((bits & ((1ULL << width(entry)) - 1)) >> (entry >> 8 & 15));
}

} // namespace entry

constexpr int longestCode = 15;

/// Codes longer than `RootBits` go on in subtables, of which each serves at least two symbols.
template <int RootBits, int Symbols, int Longest = longestCode> struct CodeTable {
    static constexpr int rootBits = RootBits;
    static constexpr int subtableBits = Longest - RootBits;

    uint32_t root(uint64_t bits) const { return entries[bits & ((1 << RootBits) - 1)]; }
    uint32_t below(uint32_t root, uint64_t bits) const {
        return entries[(root >> 16) + (bits >> RootBits & ((1 << subtableBits) - 1))];
    }
    uint32_t at(uint64_t bits) const {
        const uint32_t found = root(bits);
        return found & entry::subtable ? below(found, bits) : found;
    }

    std::array<uint32_t, (1 << RootBits) + (Symbols / 2 << subtableBits)> entries;
};

/// The code in which a block's header gives the lengths of its other two.
using HeaderTable = CodeTable<7, 19, 7>;
using LiteralTable = CodeTable<11, 288>;
using DistanceTable = CodeTable<8, 32>;

struct CodeTables {
    LiteralTable literals;
    DistanceTable distances;
};

/// Each is false unless the lengths make a code that zlib accepts.
bool build(HeaderTable& table, std::span<const uint8_t> lengths);
bool build(LiteralTable& table, std::span<const uint8_t> lengths);
bool build(DistanceTable& table, std::span<const uint8_t> lengths);

const CodeTables& fixedTables();

} // namespace tg::flate
