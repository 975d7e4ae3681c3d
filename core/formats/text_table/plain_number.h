#pragma once

#include <QtEndian>

#include <array>
#include <bit>
#include <optional>
#include <string_view>

// The quick way with most cells: numbers such as "-12" and "0.345". It takes eight characters at a time, so
// the text must be padded.
namespace tg::text_table {

struct PlainNumber {
    /// The digits before the point, at most 15. With 0 it is no such number.
    uint8_t whole = 0;
    /// Those after it. With 0 it has no point.
    uint8_t decimals = 0;
};

[[gnu::always_inline]] inline int digitsAt(const char* at) {
    constexpr uint64_t each = 0x0101010101010101;
    for (int count = 0;; count += 8) {
        const uint64_t digits = qFromLittleEndian<quint64>(at + count) ^ (each * '0');
        if (const uint64_t others = (digits | (digits + each * 0x76)) & (each * 0x80))
            return count + std::countr_zero(others) / 8;
    }
}

/// Moves `at` past the number that begins there, or past as much as looks like one.
[[gnu::always_inline]] inline PlainNumber takePlainNumber(const char*& at) {
    const char* const digits = at + (*at == '-' ? 1 : 0);
    const int whole = digitsAt(digits);
    if (whole == 0 || whole > 15 || (whole > 1 && *digits == '0'))
        return {};
    at = digits + whole;
    const int decimals = *at == '.' ? digitsAt(at + 1) : 0;
    if (decimals > UINT8_MAX)
        return {};
    at += decimals > 0 ? decimals + 1 : 0;
    return {static_cast<uint8_t>(whole), static_cast<uint8_t>(decimals)};
}

inline constexpr auto powersOfTen = [] {
    std::array<uint64_t, 20> powers{1};
    for (size_t i = 1; i < powers.size(); ++i)
        powers[i] = 10 * powers[i - 1];
    return powers;
}();

__extension__ using UInt128 = unsigned __int128;

/// For each of those, 2^shift divided by it and rounded down, with the shift that makes this 64 bits long.
inline constexpr auto reciprocalsOfTen = [] {
    std::array<std::pair<uint64_t, int>, powersOfTen.size()> all{};
    for (size_t i = 0; i < all.size(); ++i) {
        const int shift = 63 + static_cast<int>(std::bit_width(powersOfTen[i] - 1));
        all[i] = {static_cast<uint64_t>((UInt128{1} << shift) / powersOfTen[i]), shift};
    }
    return all;
}();

/// The number that the first `count` characters spell, from none to eight.
[[gnu::always_inline]] inline uint64_t shortNumberAt(const char* at, int count) {
    const int half = 32 - 4 * count; // A shift by all 64 bits is undefined.
    uint64_t word = (qFromLittleEndian<quint64>(at) << half << half) & 0x0f0f0f0f0f0f0f0f;
    // Neighbours join into pairs, fours and eights.
    word = (word * (10 << 8 | 1) >> 8) & 0x00ff00ff00ff00ff;
    word = (word * (100 << 16 | 1) >> 16) & 0x0000ffff0000ffff;
    return word * (uint64_t{10'000} << 32 | 1) >> 32;
}

/// The same for up to 19. A double is printed with 15 to 17, so there is no branch between those.
[[gnu::always_inline]] inline uint64_t longNumberAt(const char* at, int count) {
    if (count <= 8)
        return shortNumberAt(at, count);
    constexpr uint64_t eight = powersOfTen[8];
    const int middle = std::min(count - 8, 8), first = count - 8 - middle;
    return (shortNumberAt(at, first) * eight + shortNumberAt(at + first, middle)) * eight +
           shortNumberAt(at + count - 8, 8);
}

/// For a number without a point.
[[gnu::always_inline]] inline int64_t plainInteger(std::string_view text, PlainNumber number) {
    const auto size = static_cast<int64_t>(longNumberAt(text.end() - number.whole, number.whole));
    return text[0] == '-' ? -size : size;
}

/// Correctly rounded. False if that takes the general way.
[[gnu::always_inline]] inline bool readPlainReal(std::string_view text, PlainNumber number, double& value) {
    const bool isNegative = text[0] == '-';
    const char* const digits = text.data() + (isNegative ? 1 : 0);
    if (number.decimals + number.whole - (*digits == '0' ? 1 : 0) > 19)
        return false;
    const uint64_t whole = number.whole == 1 ? *digits - '0' : longNumberAt(digits, number.whole);
    const uint64_t scaled =
        whole * powersOfTen[number.decimals] + longNumberAt(digits + number.whole + 1, number.decimals);
    if (scaled == 0) {
        value = isNegative ? -0.0 : 0.0;
        return true;
    }
    // The quotient's leading bits are these, or up to 2 more, which matters only halfway between two doubles.
    const auto [reciprocal, shift] = reciprocalsOfTen[number.decimals];
    const int zeros = std::countl_zero(scaled);
    const auto leading = static_cast<uint64_t>(UInt128{scaled << zeros} * reciprocal >> 64);
    const int dropped = 10 + static_cast<int>(leading >> 63);
    const uint64_t half = uint64_t{1} << (dropped - 1);
    const uint64_t rest = leading & (2 * half - 1);
    // The mantissa's own first bit adds one to the exponent, as does any carry.
    const uint64_t exponent = 1022 + 52 + dropped + 64 - shift - zeros;
    const uint64_t bits = (exponent << 52) + (leading >> dropped) + (rest > half ? 1 : 0);
    value = std::bit_cast<double>(bits | uint64_t{isNegative} << 63);
    return rest != half && rest != half - 1;
}

} // namespace tg::text_table
