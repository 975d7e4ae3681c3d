#include "core/formats/gguf/ggml_types.h"

#include "core/formats/gguf/codebook_types.h"

#include <algorithm>

// A scale times a quantised value has at most 24 bits, so it is exact in a float. The results
// therefore equal the gguf library's whether or not the compiler fuses a multiply and an add.
namespace tg::ggml {
namespace {

/// Q4_0, Q4_1, Q5_0 and Q5_1: a scale, maybe a minimum, maybe the fifth bits, and the low four.
template <int Bits, bool HasMinimum> void small(In block, Out values) {
    const float scale = halfAt(block);
    const float minimum = HasMinimum ? halfAt(block + 2) : 0;
    const uint8_t* rest = block + (HasMinimum ? 4 : 2);
    const uint32_t fifthBits = Bits == 5 ? qFromLittleEndian<quint32>(rest) : 0;
    for (int first = 0; first < 32; first += 16) {
        const Plane<4> low(rest + (Bits == 5 ? 4 : 0), 16, first);
        for (int i = 0; i < 16; ++i) {
            const int level = low[i] | static_cast<int>(fifthBits >> (first + i) & 1) << 4;
            values[first + i] = HasMinimum ? scale * static_cast<float>(level) + minimum
                                           : scale * static_cast<float>(level - (1 << (Bits - 1)));
        }
    }
}

template <int Count> void scaleBytes(float scale, In levels, Out values) {
    for (int i = 0; i < Count; ++i)
        values[i] = scale * static_cast<float>(static_cast<int8_t>(levels[i]));
}

void q8(In block, Out values) {
    scaleBytes<32>(halfAt(block), block + 2, values);
}

void q8K(In block, Out values) {
    scaleBytes<256>(qFromLittleEndian<float>(block), block + 4, values);
}

void q2K(In block, Out values) {
    const float scaleUnit = halfAt(block + 80);
    const float offsetUnit = halfAt(block + 82);
    for (int first = 0; first < 256; first += 16) {
        const float scale = scaleUnit * static_cast<float>(block[first / 16] & 15);
        const float offset = offsetUnit * static_cast<float>(block[first / 16] >> 4);
        const Plane<2> levels(block + 16, 32, first);
        for (int i = 0; i < 16; ++i)
            values[first + i] = scale * static_cast<float>(levels[i]) - offset;
    }
}

void q3K(In block, Out values) {
    const float scaleUnit = halfAt(block + 108);
    for (int first = 0; first < 256; first += 16) {
        const int steps = Plane<4>(block + 96, 8, first / 16)[0] | Plane<2>(block + 104, 4, first / 16)[0]
                                                                       << 4;
        const float scale = scaleUnit * static_cast<float>(steps - 32);
        const Plane<1> high(block, 32, first);
        const Plane<2> low(block + 32, 32, first);
        for (int i = 0; i < 16; ++i)
            values[first + i] = scale * static_cast<float>((low[i] | high[i] << 2) - 4);
    }
}

/// Q4_K and Q5_K, whose eight scales and eight offsets have 6 bits each.
template <int Bits> void q45K(In block, Out values) {
    const float scaleUnit = halfAt(block);
    const float offsetUnit = halfAt(block + 2);
    const uint8_t* packed = block + 4;
    for (int group = 0, first = 0; group < 8; ++group, first += 32) {
        const int scaleSteps =
            group < 4 ? packed[group] & 63 : (packed[group + 4] & 15) | packed[group - 4] >> 6 << 4;
        const int offsetSteps =
            group < 4 ? packed[group + 4] & 63 : packed[group + 4] >> 4 | packed[group] >> 6 << 4;
        const float scale = scaleUnit * static_cast<float>(scaleSteps);
        const float offset = offsetUnit * static_cast<float>(offsetSteps);
        const Plane<1> high(block + 16, 32, first);
        const Plane<4> low(block + (Bits == 5 ? 48 : 16), 32, first);
        for (int i = 0; i < 32; ++i)
            values[first + i] = scale * static_cast<float>(low[i] | (Bits == 5 ? high[i] << 4 : 0)) - offset;
    }
}

void q6K(In block, Out values) {
    const float scaleUnit = halfAt(block + 208);
    for (int first = 0; first < 256; first += 16) {
        const float scale = scaleUnit * static_cast<float>(static_cast<int8_t>(block[192 + first / 16]));
        const Plane<4> low(block, 64, first);
        const Plane<2> high(block + 128, 32, first);
        for (int i = 0; i < 16; ++i)
            values[first + i] = scale * static_cast<float>((low[i] | high[i] << 4) - 32);
    }
}

/// A byte is a fraction of 256 whose first digits in base 3 are the levels. Each plane has one of them.
void scaleTrits(float scale, In bytes, int width, int planes, Out values) {
    for (int plane = 0, power = 1; plane < planes; ++plane, power *= 3) {
        for (int i = 0; i < width; ++i)
            *values++ = scale * static_cast<float>((bytes[i] * power % 256 * 3 >> 8) - 1);
    }
}

void tq1(In block, Out values) {
    const float scale = halfAt(block + 52);
    scaleTrits(scale, block, 32, 5, values);
    scaleTrits(scale, block + 32, 16, 5, values + 160);
    scaleTrits(scale, block + 48, 4, 4, values + 240);
}

void tq2(In block, Out values) {
    const float scale = halfAt(block + 64);
    for (int first = 0; first < 256; first += 32) {
        const Plane<2> levels(block, 32, first);
        for (int i = 0; i < 32; ++i)
            values[first + i] = scale * static_cast<float>(levels[i] - 1);
    }
}

constexpr auto types = std::to_array<GgmlType>({
    {0, "F32", 1, 4, DType::Float32},
    {1, "F16", 1, 2, DType::Float16},
    {2, "Q4_0", 32, 18, DType::Float32, small<4, false>},
    {3, "Q4_1", 32, 20, DType::Float32, small<4, true>},
    {6, "Q5_0", 32, 22, DType::Float32, small<5, false>},
    {7, "Q5_1", 32, 24, DType::Float32, small<5, true>},
    {8, "Q8_0", 32, 34, DType::Float32, q8},
    {9, "Q8_1", 32, 36}, // Only for sums in flight. ggml and the gguf library disagree on its size.
    {10, "Q2_K", 256, 84, DType::Float32, q2K},
    {11, "Q3_K", 256, 110, DType::Float32, q3K},
    {12, "Q4_K", 256, 144, DType::Float32, q45K<4>},
    {13, "Q5_K", 256, 176, DType::Float32, q45K<5>},
    {14, "Q6_K", 256, 210, DType::Float32, q6K},
    {15, "Q8_K", 256, 292, DType::Float32, q8K},
    {16, "IQ2_XXS", 256, 66, DType::Float32, iq2XXS},
    {17, "IQ2_XS", 256, 74, DType::Float32, iq2XS},
    {18, "IQ3_XXS", 256, 98, DType::Float32, iq3XXS},
    {19, "IQ1_S", 256, 50, DType::Float32, iq1S},
    {20, "IQ4_NL", 32, 18, DType::Float32, iq4NL},
    {21, "IQ3_S", 256, 110, DType::Float32, iq3S},
    {22, "IQ2_S", 256, 82, DType::Float32, iq2S},
    {23, "IQ4_XS", 256, 136, DType::Float32, iq4XS},
    {24, "I8", 1, 1, DType::Int8},
    {25, "I16", 1, 2, DType::Int16},
    {26, "I32", 1, 4, DType::Int32},
    {27, "I64", 1, 8, DType::Int64},
    {28, "F64", 1, 8, DType::Float64},
    {29, "IQ1_M", 256, 56, DType::Float32, iq1M},
    {30, "BF16", 1, 2, DType::BFloat16},
    {34, "TQ1_0", 256, 54, DType::Float32, tq1},
    {35, "TQ2_0", 256, 66, DType::Float32, tq2},
    {39, "MXFP4", 32, 17, DType::Float32, mxfp4},
    {40, "NVFP4", 64, 36, DType::Float32, nvfp4},
    {41, "Q1_0", 128, 18},
});

} // namespace
} // namespace tg::ggml

const tg::GgmlType* tg::ggmlType(uint32_t id) {
    const auto* type = std::ranges::find(ggml::types, id, &GgmlType::id);
    return type != ggml::types.end() ? type : nullptr;
}
