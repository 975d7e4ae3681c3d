#pragma once

#include <complex>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

// What the text of a cell may stand for, whatever its neighbours are.
namespace tg::text_table {

/// A set of the bits below. That of a column is the union of its cells'.
using Spellings = uint32_t;

namespace spelt {
inline constexpr Spellings Blank = 1 << 0;
inline constexpr Spellings NaWord = 1 << 1; ///< "NA", "null" and the others that pandas knows.
inline constexpr Spellings Nan = 1 << 2;
inline constexpr Spellings NotATime = 1 << 3;
inline constexpr Spellings Bool = 1 << 4;
inline constexpr Spellings Integer = 1 << 5;
inline constexpr Spellings Real = 1 << 6;
inline constexpr Spellings Complex = 1 << 7;
inline constexpr Spellings Date = 1 << 8;
inline constexpr Spellings LocalTime = 1 << 9;
inline constexpr Spellings ZonedTime = 1 << 10;
inline constexpr Spellings Text = 1 << 11;

// These come with Integer.
inline constexpr Spellings Negative = 1 << 12;
inline constexpr Spellings OverInt64 = 1 << 13;
inline constexpr Spellings Over64Bits = 1 << 14;
inline constexpr Spellings NoFloat = 1 << 15; ///< A float64 would round it.

// The marks in a number, each of which comes with Real.
inline constexpr Spellings DecimalPoint = 1 << 16; ///< 1.5 or 1,234.5
inline constexpr Spellings DecimalComma = 1 << 17; ///< 1,5 or 1.234,5
inline constexpr Spellings EitherPoint = 1 << 18;  ///< 1.234
inline constexpr Spellings EitherComma = 1 << 19;  ///< 1,234
inline constexpr Spellings CommaGroups = 1 << 20;  ///< 1,234,567 or 1,234.5
inline constexpr Spellings PointGroups = 1 << 21;  ///< 1.234.567 or 1.234,5
inline constexpr Spellings SpaceGroups = 1 << 22;  ///< 1 234
inline constexpr Spellings OtherMarks = 1 << 23;   ///< No-break spaces or apostrophes, or a typeset minus.
inline constexpr Spellings Fraction = 1 << 24;     ///< No reading of its marks makes it an integer.

// These come with a time.
inline constexpr Spellings Milliseconds = 1 << 25;
inline constexpr Spellings Microseconds = 1 << 26;
inline constexpr Spellings Nanoseconds = 1 << 27;
inline constexpr Spellings FarYear = 1 << 28; ///< Beyond what 64 bits of nanoseconds reach.

inline constexpr Spellings Number = Integer | Real | Complex;
inline constexpr Spellings Time = Date | LocalTime | ZonedTime;
} // namespace spelt

/// Without the spaces and tabs around it.
inline std::string_view trimmed(std::string_view text) {
    while (!text.empty() && (text.front() == ' ' || text.front() == '\t'))
        text.remove_prefix(1);
    while (!text.empty() && (text.back() == ' ' || text.back() == '\t'))
        text.remove_suffix(1);
    return text;
}

struct Spelling {
    Spellings bits = 0;
    /// An Integer's value, if int64 holds it, or a ZonedTime's offset in minutes.
    int64_t number = 0;
};

/// `text` is trimmed, here and below.
Spelling spellingOf(std::string_view text);

/// Whether it is missing even among text, unless it has quotes. "None" and "Nan" are too often meant as
/// words.
bool isMissingWord(std::string_view text);

/// As an int64, or the bits of a uint64.
std::optional<int64_t> integerOf(std::string_view text);
/// Correctly rounded.
std::optional<double> realOf(std::string_view text);
std::optional<std::complex<double>> complexOf(std::string_view text);
std::optional<bool> boolOf(std::string_view text);
/// Since 1970 in UTC. With `ticksPerSecond` 0 it counts days.
std::optional<int64_t> ticksOf(std::string_view text, int64_t ticksPerSecond);

/// A number as the functions above take it: without separators of thousands, and with a decimal point.
std::string withPlainMarks(std::string_view number, char decimalMark);

} // namespace tg::text_table
