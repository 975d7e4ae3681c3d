#include "core/array/time_text.h"

#include <fmt/format.h>

#include <chrono>

namespace tg {
namespace {

enum Unit { Generic, Years, Months, Weeks, Days, Hours, Minutes, Seconds };

/// 2^63 weeks are more days than an int64 holds.
__extension__ using Wide = __int128;

int unitOf(DType dtype) {
    return (static_cast<int>(dtype) - static_cast<int>(DType::DateTime)) % static_cast<int>(timeUnits.size());
}

/// Divides, rounding down, and gives the remainder.
int64_t takeRemainder(Wide& count, int64_t divisor) {
    const auto remainder = static_cast<int64_t>((count % divisor + divisor) % divisor);
    count = (count - remainder) / divisor;
    return remainder;
}

std::string formatDate(Wide days) {
    // The calendar repeats every 400 years, which brings any day within std::chrono's range.
    const std::chrono::year_month_day date{
        std::chrono::sys_days(std::chrono::days(takeRemainder(days, 146'097)))};
    return fmt::format("{:04}-{:02}-{:02}", days * 400 + static_cast<int>(date.year()),
                       static_cast<unsigned>(date.month()), static_cast<unsigned>(date.day()));
}

std::string formatDateTime(Wide count, int unit) {
    if (unit == Years)
        return fmt::format("{:04}", count + 1970);
    if (unit == Months) {
        const int64_t month = takeRemainder(count, 12);
        return fmt::format("{:04}-{:02}", count + 1970, month + 1);
    }
    std::string time;
    for (int finer = unit; finer > Seconds; --finer)
        time.insert(0, fmt::format("{}{:03}", finer == Seconds + 1 ? "." : "", takeRemainder(count, 1000)));
    for (int finer = std::min<int>(unit, Seconds); finer > Hours; --finer)
        time.insert(0, fmt::format(":{:02}", takeRemainder(count, 60)));
    if (unit >= Hours)
        time.insert(0, fmt::format("T{:02}", takeRemainder(count, 24)));
    return formatDate(unit == Weeks ? count * 7 : count) + time;
}

} // namespace

std::string_view timeUnitOf(DType dtype) {
    return timeUnits[unitOf(dtype)];
}

std::string formatTime(Ticks ticks, DType dtype) {
    constexpr std::array<std::string_view, timeUnits.size()> words{"generic time units",
                                                                   "years",
                                                                   "months",
                                                                   "weeks",
                                                                   "days",
                                                                   "hours",
                                                                   "minutes",
                                                                   "seconds",
                                                                   "milliseconds",
                                                                   "microseconds",
                                                                   "nanoseconds",
                                                                   "picoseconds",
                                                                   "femtoseconds",
                                                                   "attoseconds"};
    const int unit = unitOf(dtype);
    if (ticks.isNaT())
        return "NaT";
    if (dtype >= DType::TimeDelta || unit == Generic)
        return fmt::format("{} {}", ticks.count, words[unit]);
    return formatDateTime(ticks.count, unit);
}

} // namespace tg
