#include "core/array/dtype.h"

#include <cmath>

namespace tg {
namespace {

/// Which bit patterns are not numbers.
enum class Specials { None, AsIeee, AllOnesIsNan, MinusZeroIsNan };

using Table = std::array<float, 256>;

Table tabulate(int exponentBits, int fractionBits, int bias, Specials specials) {
    const int signBit = 1 << (exponentBits + fractionBits);
    Table table{};
    for (int bits = 0; bits < std::ssize(table); ++bits) {
        const int rest = bits & (signBit - 1);
        const int exponent = rest >> fractionBits;
        const int fraction = rest & ((1 << fractionBits) - 1);
        const int leadingOne = exponent > 0 ? 1 << fractionBits : 0;
        float magnitude = std::ldexp(static_cast<float>(leadingOne + fraction),
                                     std::max(exponent, 1) - bias - fractionBits);
        if (specials == Specials::AsIeee && exponent == (1 << exponentBits) - 1)
            magnitude = fraction == 0 ? INFINITY : NAN;
        if ((specials == Specials::AllOnesIsNan && rest == signBit - 1) ||
            (specials == Specials::MinusZeroIsNan && bits == signBit))
            magnitude = NAN;
        table[bits] = bits >= signBit ? -magnitude : magnitude;
    }
    return table;
}

Table powersOfTwo() {
    Table table{};
    for (int bits = 0; bits < 255; ++bits)
        table[bits] = std::ldexp(1.0F, bits - 127);
    table[255] = NAN;
    return table;
}

} // namespace

std::span<const float, 256> byteFloatValues(DType dtype) {
    using enum Specials;
    static const std::array inEnumOrder{
        tabulate(4, 3, 7, AllOnesIsNan),
        tabulate(4, 3, 8, MinusZeroIsNan),
        tabulate(5, 2, 15, AsIeee),
        tabulate(5, 2, 16, MinusZeroIsNan),
        powersOfTwo(),
        tabulate(2, 3, 1, None),
        tabulate(3, 2, 3, None),
        tabulate(2, 1, 1, None),
    };
    return inEnumOrder.at(static_cast<size_t>(dtype) - static_cast<size_t>(DType::Float8E4M3FN));
}

} // namespace tg
