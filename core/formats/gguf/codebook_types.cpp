#include "core/formats/gguf/codebook_types.h"

#include "core/formats/gguf/codebooks.h"

#include <bit>

namespace tg::ggml {
namespace {

/// A codebook with its levels filled in, so that a run of values is one vector product.
template <size_t Width, size_t Entries, size_t Levels>
constexpr auto expanded(const std::array<uint16_t, Entries>& grid, const std::array<int8_t, Levels>& levels) {
    constexpr size_t bits = 16 / Width;
    std::array<std::array<int8_t, Width>, Entries> entries{};
    for (size_t entry = 0; entry < Entries; ++entry) {
        for (size_t i = 0; i < Width; ++i)
            entries[entry][i] = levels[(grid[entry] >> i * bits) % (1 << bits)];
    }
    return entries;
}

constexpr auto iq2Levels = std::to_array<int8_t>({8, 25, 43});
constexpr auto iq1Entries = expanded<8>(iq1Grid, std::to_array<int8_t>({-1, 0, 1}));
constexpr auto iq2xxsEntries = expanded<8>(iq2xxsGrid, iq2Levels);
constexpr auto iq2xsEntries = expanded<8>(iq2xsGrid, iq2Levels);
constexpr auto iq2sEntries = expanded<8>(iq2sGrid, iq2Levels);
constexpr auto iq3xxsEntries =
    expanded<4>(iq3xxsGrid, std::to_array<int8_t>({4, 12, 20, 28, 36, 44, 52, 62}));
constexpr auto iq3sEntries = expanded<4>(iq3sGrid, std::to_array<int8_t>({1, 3, 5, 7, 9, 11, 13, 15}));

using NibbleLevels = std::array<float, 16>;
constexpr NibbleLevels iq4Levels{-127, -104, -83, -65, -49, -35, -22, -10, 1, 13, 25, 38, 53, 69, 89, 113};
/// Twice the values of float4_e2m1fn, but without its negative zero.
constexpr NibbleLevels fp4Levels{0, 1, 2, 3, 4, 6, 8, 12, 0, -1, -2, -3, -4, -6, -8, -12};

/// For each bit of a nibble, -1 if it is set and else 1.
constexpr auto signFactors = [] {
    std::array<std::array<float, 4>, 16> factors{};
    for (int signs = 0; signs < 16; ++signs) {
        for (int i = 0; i < 4; ++i)
            factors[signs][i] = (signs >> i & 1) != 0 ? -1 : 1;
    }
    return factors;
}();

template <size_t Width>
void scaleEntry(float scale, const std::array<int8_t, Width>& entry, unsigned signs, Out values) {
    for (size_t first = 0; first < Width; first += 4, signs >>= 4) {
        for (size_t i = first; i < first + 4; ++i)
            values[i] = scale * (static_cast<float>(entry[i]) * signFactors[signs & 15][i - first]);
    }
}

/// Of eight signs only seven are stored, as an even number of them is negative.
unsigned withParity(unsigned bits) {
    bits &= 127;
    return bits | static_cast<unsigned>(__builtin_parity(bits)) << 7;
}

/// The `number`th of fields that lie one after another, from the lowest bits of each byte up.
template <int Bits> unsigned fieldOf(In bytes, int number) {
    return bytes[number * Bits / 8] >> number * Bits % 8 & ((1U << Bits) - 1);
}

unsigned wordOf(In bytes, int number) {
    return qFromLittleEndian<quint16>(bytes + 2 * number);
}

float oddMultiple(float unit, unsigned steps) {
    return unit * static_cast<float>(2 * steps + 1);
}

void shiftEntry(float scale, unsigned entry, bool isDown, Out values) {
    const float shift = isDown ? -0.125F : 0.125F;
    for (int i = 0; i < 8; ++i)
        values[i] = scale * (static_cast<float>(iq1Entries[entry][i]) + shift);
}

/// The low nibbles of `Bytes` bytes, and then the high ones.
template <int Bytes> void scaleNibbles(float scale, const NibbleLevels& levels, In bytes, Out values) {
    for (int i = 0; i < Bytes; ++i) {
        values[i] = scale * levels[bytes[i] & 15];
        values[Bytes + i] = scale * levels[bytes[i] >> 4];
    }
}

} // namespace

// In the types of 256 values, each `run` is of 8.

void iq1S(In block, Out values) {
    const float unit = halfAt(block);
    for (int run = 0; run < 32; ++run, values += 8) {
        const unsigned shared = wordOf(block + 34, run / 4);
        shiftEntry(oddMultiple(unit, shared >> 12 & 7), block[2 + run] | (shared >> run % 4 * 3 & 7) << 8,
                   shared >= 0x8000, values);
    }
}

void iq1M(In block, Out values) {
    // The unit is spread over the top bits of the four words of scales.
    const uint8_t* scales = block + 48;
    unsigned half = 0;
    for (int word = 0; word < 4; ++word)
        half |= wordOf(scales, word) >> 12 << 4 * word;
    const auto unit = static_cast<float>(Float16{static_cast<uint16_t>(half)});
    for (int run = 0; run < 32; ++run, values += 8) {
        const unsigned high = fieldOf<4>(block + 32, run);
        shiftEntry(oddMultiple(unit, wordOf(scales, run / 8) >> run / 2 % 4 * 3 & 7),
                   block[run] | (high & 7) << 8, high >= 8, values);
    }
}

void iq2XXS(In block, Out values) {
    const float unit = halfAt(block) / 8;
    for (int run = 0; run < 32; ++run, values += 8) {
        const uint8_t* group = block + 2 + run / 4 * 8;
        const auto shared = qFromLittleEndian<quint32>(group + 4);
        scaleEntry(oddMultiple(unit, shared >> 28), iq2xxsEntries[group[run % 4]],
                   withParity(shared >> run % 4 * 7), values);
    }
}

void iq2XS(In block, Out values) {
    const float unit = halfAt(block) / 8;
    for (int run = 0; run < 32; ++run, values += 8) {
        const unsigned word = wordOf(block + 2, run);
        scaleEntry(oddMultiple(unit, fieldOf<4>(block + 66, run / 2)), iq2xsEntries[word & 511],
                   withParity(word >> 9), values);
    }
}

void iq2S(In block, Out values) {
    const float unit = halfAt(block) / 8;
    for (int run = 0; run < 32; ++run, values += 8)
        scaleEntry(oddMultiple(unit, fieldOf<4>(block + 74, run / 2)),
                   iq2sEntries[block[2 + run] | fieldOf<2>(block + 66, run) << 8], block[34 + run], values);
}

void iq3XXS(In block, Out values) {
    const float unit = halfAt(block) / 4;
    for (int run = 0; run < 32; ++run, values += 8) {
        const auto shared = qFromLittleEndian<quint32>(block + 66 + run / 4 * 4);
        const float scale = oddMultiple(unit, shared >> 28);
        const unsigned signs = withParity(shared >> run % 4 * 7);
        scaleEntry(scale, iq3xxsEntries[block[2 + 2 * run]], signs, values);
        scaleEntry(scale, iq3xxsEntries[block[3 + 2 * run]], signs >> 4, values + 4);
    }
}

void iq3S(In block, Out values) {
    const float unit = halfAt(block);
    for (int entry = 0; entry < 64; ++entry, values += 4)
        scaleEntry(oddMultiple(unit, fieldOf<4>(block + 106, entry / 8)),
                   iq3sEntries[block[2 + entry] | fieldOf<1>(block + 66, entry) << 8],
                   fieldOf<4>(block + 74, entry), values);
}

void iq4NL(In block, Out values) {
    scaleNibbles<16>(halfAt(block), iq4Levels, block + 2, values);
}

void iq4XS(In block, Out values) {
    const float unit = halfAt(block);
    const uint8_t* levels = block + 8;
    for (int group = 0; group < 8; ++group, levels += 16, values += 32) {
        const auto steps = static_cast<int>(fieldOf<4>(block + 4, group) | fieldOf<2>(block + 2, group) << 4);
        scaleNibbles<16>(unit * static_cast<float>(steps - 32), iq4Levels, levels, values);
    }
}

void mxfp4(In block, Out values) {
    // Half of 2^(exponent - 127). Unlike float8_e8m0fnu, ggml has no NaN here.
    const uint32_t exponent = block[0];
    const auto scale = std::bit_cast<float>(exponent < 2 ? 1U << (21 + exponent) : (exponent - 1) << 23);
    scaleNibbles<16>(scale, fp4Levels, block + 1, values);
}

void nvfp4(In block, Out values) {
    const uint8_t* levels = block + 4;
    for (int group = 0; group < 4; ++group, levels += 8, values += 16) {
        // Half of a float8_e4m3fn without its sign. ggml takes 0x7f, which would be NaN, for zero.
        const int exponent = block[group] >> 3 & 15;
        const int fraction = block[group] & 7;
        const int steps = block[group] == 0x7f ? 0
                          : exponent == 0      ? 2 * fraction
                                               : (8 + fraction) << exponent;
        scaleNibbles<8>(static_cast<float>(steps) / 2048, fp4Levels, levels, values);
    }
}

} // namespace tg::ggml
