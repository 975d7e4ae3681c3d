#include "core/formats/text_table/spelling.h"

#include <QtEndian>

#include <algorithm>
#include <array>
#include <charconv>
#include <chrono>
#include <cmath>

namespace tg::text_table {
namespace {

using namespace std::string_view_literals;

constexpr std::string_view typesetMinus = "\u2212";
constexpr std::array naWords{"NA"sv,     "N/A"sv,     "n/a"sv,     "NULL"sv,     "null"sv,
                             "None"sv,   "<NA>"sv,    "#N/A"sv,    "#N/A N/A"sv, "#NA"sv,
                             "1.#IND"sv, "-1.#IND"sv, "1.#QNAN"sv, "-1.#QNAN"sv};

bool isDigit(char c) {
    return static_cast<unsigned char>(c - '0') < 10;
}

const char* skipDigits(const char* at, const char* end) {
    constexpr uint64_t each = 0x0101010101010101;
    for (; end - at >= 8; at += 8) {
        const uint64_t digits = qFromLittleEndian<quint64>(at) ^ (each * '0');
        if (const uint64_t others = (digits | (digits + each * 0x76)) & (each * 0x80))
            return at + std::countr_zero(others) / 8;
    }
    while (at != end && isDigit(*at))
        ++at;
    return at;
}

size_t leadingDigits(std::string_view text) {
    return skipDigits(text.begin(), text.end()) - text.begin();
}

[[gnu::always_inline]] inline bool skipPrefix(std::string_view& text, std::string_view prefix) {
    if (!text.starts_with(prefix))
        return false;
    text.remove_prefix(prefix.size());
    return true;
}

bool isExponent(std::string_view text) {
    if (!skipPrefix(text, "e") && !skipPrefix(text, "E"))
        return false;
    if (!skipPrefix(text, "-"))
        skipPrefix(text, "+");
    return !text.empty() && leadingDigits(text) == text.size();
}

bool isWord(std::string_view text, std::string_view lower) {
    return std::ranges::equal(text, lower, [](char a, char b) { return (a | 0x20) == b; });
}

bool isExactAsFloat(std::string_view digits) {
    std::array<char, 320> exact{};
    const double value = realOf(digits).value_or(0);
    return digits == std::string_view(
                         exact.data(),
                         std::to_chars(exact.begin(), exact.end(), value, std::chars_format::fixed, 0).ptr);
}

Spelling spellingOfInteger(std::string_view digits, bool isNegative) {
    uint64_t size = 0;
    Spellings bits = spelt::Integer;
    if (digits.size() < 20) {
        for (const char c : digits)
            size = size * 10 + (c - '0');
    } else if (std::from_chars(digits.begin(), digits.end(), size).ec != std::errc()) {
        return {bits | spelt::Over64Bits | (isExactAsFloat(digits) ? 0 : spelt::NoFloat)};
    }
    if (size >> 53 != 0) {
        bits |= std::countl_zero(size) + std::countr_zero(size) < 64 - 53 ? spelt::NoFloat : 0;
        if (size > uint64_t{INT64_MAX} + (isNegative ? 1 : 0))
            return {bits | (isNegative ? spelt::Over64Bits : spelt::OverInt64)};
    }
    return {bits | (isNegative && size > 0 ? spelt::Negative : 0),
            static_cast<int64_t>(isNegative ? 0 - size : size)};
}

/// For a number without its sign that has commas, or groups of thousands. 0 if it is none.
Spellings spellingOfMarks(std::string_view text) {
    const size_t lead = leadingDigits(text);
    if (lead == 0 || (lead > 1 && text[0] == '0'))
        return 0;
    const bool mayBeGrouped = lead <= 3 && text[0] != '0';
    text.remove_prefix(lead);
    std::string_view mark;
    int groups = 0;
    for (const std::string_view candidate :
         {","sv, "."sv, " "sv, "'"sv, "\u00a0"sv, "\u202f"sv, "\u2019"sv}) {
        while (mayBeGrouped && text.starts_with(candidate) &&
               leadingDigits(text.substr(candidate.size())) == 3) {
            text.remove_prefix(candidate.size() + 3);
            mark = candidate;
            ++groups;
        }
        if (groups > 0)
            break;
    }
    const Spellings grouping = groups == 0   ? 0
                               : mark == "," ? spelt::CommaGroups
                               : mark == "." ? spelt::PointGroups
                               : mark == " " ? spelt::SpaceGroups
                                             : spelt::OtherMarks;
    if (groups == 1 && mark == "," && (text.empty() || isExponent(text)))
        return spelt::Real | (text.empty() ? spelt::EitherComma : spelt::DecimalComma | spelt::Fraction);
    if (text.empty()) // With more digits, a float might round it.
        return lead + 3 * groups <= 15 ? spelt::Real | grouping : 0;
    const char decimal = text[0];
    const size_t decimals = leadingDigits(text.substr(1));
    text.remove_prefix(1 + decimals);
    if ((decimal != ',' && decimal != '.') || mark.starts_with(decimal) || decimals == 0 ||
        !(text.empty() || isExponent(text)))
        return 0;
    return spelt::Real | spelt::Fraction | grouping |
           (decimal == ',' ? spelt::DecimalComma : spelt::DecimalPoint);
}

struct Moment {
    Spellings bits = spelt::Date;
    int64_t days = 0;
    int64_t seconds = 0; ///< Since the day began in UTC.
    int64_t nanoseconds = 0;
    int64_t offsetMinutes = 0;
};

/// Takes exactly `count` digits, whose value is below `bound`.
bool takeNumber(std::string_view& text, size_t count, int bound, int& value) {
    if (leadingDigits(text.substr(0, count)) != count)
        return false;
    value = 0;
    for (const char c : text.substr(0, count))
        value = value * 10 + (c - '0');
    text.remove_prefix(count);
    return value < bound;
}

bool takeZone(std::string_view text, Moment& moment) {
    moment.bits |= text.empty() ? spelt::LocalTime : spelt::ZonedTime;
    if (text.empty() || text == "Z" || text == " UTC")
        return true;
    skipPrefix(text, " ");
    const bool isWest = skipPrefix(text, "-");
    int hours = 0;
    int minutes = 0;
    if ((!isWest && !skipPrefix(text, "+")) || !takeNumber(text, 2, 24, hours))
        return false;
    if ((skipPrefix(text, ":") || !text.empty()) && !takeNumber(text, 2, 60, minutes))
        return false;
    moment.offsetMinutes = (isWest ? -1 : 1) * (hours * int64_t{60} + minutes);
    moment.seconds -= moment.offsetMinutes * 60;
    return text.empty();
}

std::optional<Moment> momentOf(std::string_view text) {
    int year = 0;
    int month = 0;
    int day = 0;
    if (!takeNumber(text, 4, 10'000, year) || !skipPrefix(text, "-") || !takeNumber(text, 2, 13, month) ||
        !skipPrefix(text, "-") || !takeNumber(text, 2, 32, day))
        return std::nullopt;
    const std::chrono::year_month_day date = std::chrono::year(year) / month / day;
    if (!date.ok())
        return std::nullopt;
    Moment moment{spelt::Date | (year < 1678 || year > 2261 ? spelt::FarYear : 0),
                  std::chrono::sys_days(date).time_since_epoch().count()};
    if (text.empty())
        return moment;
    int hour = 0;
    int minute = 0;
    int second = 0;
    if ((!skipPrefix(text, "T") && !skipPrefix(text, " ")) || !takeNumber(text, 2, 24, hour) ||
        !skipPrefix(text, ":") || !takeNumber(text, 2, 60, minute))
        return std::nullopt;
    moment.bits &= ~spelt::Date;
    if (skipPrefix(text, ":")) {
        if (!takeNumber(text, 2, 60, second))
            return std::nullopt;
        if (skipPrefix(text, ".")) {
            const size_t digits = leadingDigits(text);
            int fraction = 0;
            if (digits == 0 || digits > 9 || !takeNumber(text, digits, INT32_MAX, fraction))
                return std::nullopt;
            moment.bits |= digits > 6   ? spelt::Nanoseconds
                           : digits > 3 ? spelt::Microseconds
                                        : spelt::Milliseconds;
            moment.nanoseconds = fraction;
            for (size_t place = digits; place < 9; ++place)
                moment.nanoseconds *= 10;
        }
    }
    moment.seconds = (hour * int64_t{60} + minute) * 60 + second;
    return takeZone(text, moment) ? std::optional(moment) : std::nullopt;
}

/// For text that is not a plain decimal number.
Spelling spellingOfOther(std::string_view text) {
    std::string_view rest = text;
    const bool hasTypesetSign = skipPrefix(rest, typesetMinus);
    if (!hasTypesetSign && !skipPrefix(rest, "-"))
        skipPrefix(rest, "+");
    if (!rest.empty() && isDigit(rest[0])) {
        if (const std::optional<Moment> moment = momentOf(text))
            return {moment->bits, moment->offsetMinutes};
        if (hasTypesetSign && leadingDigits(rest) == rest.size() && rest.size() > 15)
            return {spelt::Text};
        if (hasTypesetSign && rest.find_first_not_of("0123456789.") == rest.npos) {
            if (const Spellings plain = spellingOf(rest).bits; (plain & spelt::Real) != 0)
                return {plain | spelt::OtherMarks};
        }
        if (const Spellings marks = spellingOfMarks(rest))
            return {marks | (hasTypesetSign ? spelt::OtherMarks : 0)};
    }
    if (text.size() <= 9 && !hasTypesetSign) {
        if (isWord(rest, "nan"))
            return {spelt::Nan};
        if (isWord(rest, "inf") || isWord(rest, "infinity"))
            return {spelt::Real | spelt::Fraction};
        if (boolOf(text))
            return {spelt::Bool};
        if (text == "NaT")
            return {spelt::NotATime};
        if (std::ranges::find(naWords, text) != naWords.end())
            return {spelt::NaWord};
    }
    // Without a real part, "2j" is more likely a name.
    const bool mayBeComplex = (text.ends_with('j') && rest.find_first_of("+-") != rest.npos) ||
                              (text.starts_with('(') && text.ends_with("j)"));
    return {mayBeComplex && complexOf(text) ? spelt::Complex : spelt::Text};
}

/// Reads a number at the start of `text`, and removes it.
std::optional<double> takeReal(std::string_view& text) {
    if (text.starts_with('+') && !text.starts_with("+-"))
        text.remove_prefix(1);
    double value = 0;
    const auto [end, error] = std::from_chars(text.begin(), text.end(), value);
    if (error == std::errc::invalid_argument)
        return std::nullopt;
    if (error == std::errc::result_out_of_range) {
        // It rounds to zero or to infinity.
        const std::string_view number(text.begin(), end);
        const size_t e = std::min(number.find_first_of("eE"), number.size());
        const auto digitsBeforePoint = static_cast<double>(std::min(number.find('.'), e)) -
                                       static_cast<double>(number.find_first_of("123456789"));
        const double exponent = e < number.size() ? realOf(number.substr(e + 1)).value_or(0) : 0;
        value = std::copysign(digitsBeforePoint + exponent > 0 ? INFINITY : 0, text[0] == '-' ? -1 : 1);
    }
    text = {end, text.end()};
    return value;
}

} // namespace

Spelling spellingOf(std::string_view text) {
    if (text.empty())
        return {spelt::Blank};
    // But for bools, the words that are more than text begin like "nan" or "inf".
    if (const char first = static_cast<char>(text[0] | 0x20);
        first >= 'a' && first <= 'z' && first != 'n' && first != 'i')
        return {boolOf(text) ? spelt::Bool : spelt::Text};
    const char* const end = text.end();
    const char* const digits = text.begin() + (text[0] == '-' || text[0] == '+' ? 1 : 0);
    const char* at = skipDigits(digits, end);
    const ptrdiff_t whole = at - digits;
    // "007" is a name.
    if (whole > 1 && *digits == '0')
        return momentOf(text) ? spellingOfOther(text) : Spelling{spelt::Text};
    if (at == end && whole > 0)
        return spellingOfInteger({digits, end}, text[0] == '-');
    ptrdiff_t decimals = 0;
    const bool hasPoint = at != end && *at == '.';
    if (hasPoint) {
        decimals = skipDigits(at + 1, end) - (at + 1);
        at += decimals + 1;
    }
    if (whole + decimals == 0 || (at != end && !isExponent({at, end})))
        return spellingOfOther(text);
    if (at == end && decimals == 3 && whole >= 1 && whole <= 3 && *digits != '0')
        return {spelt::Real | spelt::EitherPoint};
    return {spelt::Real | spelt::Fraction | (hasPoint ? spelt::DecimalPoint : 0)};
}

bool isMissingWord(std::string_view text) {
    if (text.empty() || text.size() > 8 || std::string_view("Nn#<1-").find(text[0]) == text.npos)
        return false;
    return text == "NaN" || text == "nan" || text == "-NaN" || text == "-nan" ||
           (text != "None" && std::ranges::find(naWords, text) != naWords.end());
}

std::optional<int64_t> integerOf(std::string_view text) {
    const bool isNegative = skipPrefix(text, "-");
    if (!isNegative)
        skipPrefix(text, "+");
    uint64_t size = 0;
    for (const char c : text) {
        if (!isDigit(c))
            return std::nullopt;
        size = size * 10 + (c - '0');
    }
    return text.empty() ? std::nullopt : std::optional(static_cast<int64_t>(isNegative ? 0 - size : size));
}

std::optional<double> realOf(std::string_view text) {
    const std::optional<double> value = takeReal(text);
    return text.empty() ? value : std::nullopt;
}

std::optional<std::complex<double>> complexOf(std::string_view text) {
    if (text.ends_with(')') && skipPrefix(text, "("))
        text.remove_suffix(1);
    const std::optional<double> first = takeReal(text);
    if (!first)
        return std::nullopt;
    if (text.empty() || text == "j")
        return text.empty() ? std::complex(*first, 0.0) : std::complex(0.0, *first);
    const std::optional<double> second = text[0] == '+' || text[0] == '-' ? takeReal(text) : std::nullopt;
    return second && text == "j" ? std::optional(std::complex(*first, *second)) : std::nullopt;
}

std::optional<bool> boolOf(std::string_view text) {
    if (isWord(text, "true") || isWord(text, "false"))
        return text.size() == 4;
    return std::nullopt;
}

std::optional<int64_t> ticksOf(std::string_view text, int64_t ticksPerSecond) {
    constexpr int64_t billion = 1'000'000'000;
    if (text == "NaT")
        return INT64_MIN;
    const std::optional<Moment> moment = momentOf(text);
    if (!moment || (ticksPerSecond == billion && (moment->bits & spelt::FarYear) != 0))
        return std::nullopt;
    if (ticksPerSecond == 0)
        return moment->days;
    return (moment->days * 86'400 + moment->seconds) * ticksPerSecond +
           moment->nanoseconds / (billion / ticksPerSecond);
}

std::string withPlainMarks(std::string_view number, char decimalMark) {
    std::string plain = skipPrefix(number, typesetMinus) ? "-" : "";
    for (const char c : number) {
        if (c == decimalMark)
            plain += '.';
        else if (c > ' ' && c < '\x7f' && c != ',' && c != '.' && c != '\'')
            plain += c;
    }
    return plain;
}

} // namespace tg::text_table
