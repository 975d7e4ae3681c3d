#include "core/array/time_text.h"
#include "core/engine/computed_layout.h"
#include "core/engine/slicer.h"
#include "core/formats/netcdf/decoding.h"
#include "core/io/bytes/byte_source.h"

#include <QRegularExpression>

#include <algorithm>
#include <chrono>
#include <cmath>

namespace tg::cf {
namespace {

/// Since 1970 for a date. 64 bits would span only the years 1678 to 2262.
__extension__ using Nanoseconds = __int128;

constexpr int64_t microsecond = 1000;
constexpr int64_t second = 1'000'000'000;
constexpr int64_t day = 86'400 * second;
/// 1582-10-15. Before it, the standard calendar is the Julian one, which NumPy lacks.
constexpr Nanoseconds reform = Nanoseconds{-141'427} * day;

/// The spellings that xarray or cftime knows. 0 for any other, such as months, whose lengths vary.
int64_t lengthOf(const QString& unit) {
    static constexpr auto lengths = std::to_array<std::pair<const char*, int64_t>>({
        {" days day d ", day},
        {" hours hour hrs hr h ", 3600 * second},
        {" minutes minute mins min ", 60 * second},
        {" seconds second secs sec s ", second},
        {" milliseconds millisecond millisecs millisec msecs msec ms ", second / 1000},
        {" microseconds microsecond microsecs microsec us ", microsecond},
        {" nanoseconds nanosecond ns ", 1},
    });
    for (const auto& [names, length] : lengths) {
        if (QLatin1String(names).contains(u' ' + unit.trimmed().toLower() + u' '))
            return length;
    }
    return 0;
}

/// Since 1970-01-01. Nothing if the calendar has no such date.
std::optional<int64_t> daysOf(int year, unsigned month, unsigned dayOfMonth, bool isProleptic) {
    using namespace std::chrono;
    const year_month_day date{std::chrono::year(year), std::chrono::month(month),
                              std::chrono::day(dayOfMonth)};
    if (isProleptic || date >= 1582y / October / 15d)
        return date.ok() ? std::optional(sys_days(date).time_since_epoch().count()) : std::nullopt;
    const bool isLeapDay = year % 4 == 0 && month == 2 && dayOfMonth == 29;
    if (year < 1 || date > 1582y / October / 4d || !(date.ok() || isLeapDay))
        return std::nullopt;
    // Counted from March, so that a leap day ends its year.
    const int64_t years = year - (month < 3 ? 1 : 0);
    const int64_t months = (month + 9) % 12;
    constexpr int64_t firstOfMarchInYear0 = -719'470;
    return firstOfMarchInYear0 + years * 365 + years / 4 + (153 * months + 2) / 5 + dayOfMonth - 1;
}

std::optional<Nanoseconds> parseDate(const QString& text, bool isProleptic) {
    static const QRegularExpression form(QStringLiteral(
        R"(^(?|(\d{4})(\d\d)(\d\d)|(\d{1,4})[-/](\d\d?)[-/](\d\d?)(?!\d)|(\d{1,4})(?:-(\d\d?))?$))"
        R"((?:[T ]+(\d\d?)(?::(\d\d?)(?::(\d\d?)(?:\.(\d*))?)?)?)?)"
        R"((?: *(?:Z|UTC|GMT))?(?: *([-+])(\d\d?):?(\d\d)?| +0+(?::0+)?)?(?: *UTC)?$)"));
    const QRegularExpressionMatch parts = form.match(text.trimmed());
    const auto number = [&](int group, int absent = 0) {
        return parts.hasCaptured(group) ? parts.captured(group).toInt() : absent;
    };
    const std::optional<int64_t> days =
        parts.hasMatch() ? daysOf(number(1), number(2, 1), number(3, 1), isProleptic) : std::nullopt;
    if (!days || number(4) > 23 || number(5) > 59 || number(6) > 59)
        return std::nullopt;
    const int64_t zone = (number(9) * 60 + number(10)) * (parts.captured(8) == u"-" ? -1 : 1);
    const int64_t seconds = (number(4) * 60 + number(5) - zone) * 60 + number(6);
    return Nanoseconds{*days} * day + Nanoseconds{seconds} * second +
           parts.captured(7).leftJustified(9, u'0', true).toLongLong();
}

/// How stored numbers become the ticks of a datetime64 or a timedelta64.
struct TimeScale {
    Nanoseconds origin = 0;
    int64_t unit = 1; ///< Of the numbers, in nanoseconds; as is `tick`.
    int64_t tick = 1;
    bool beginsAtReform = false;
    Fills fills;
    bool isPandasUnit = true;

    /// Rounds as xarray does: through pandas where that knows the unit and holds the span, and otherwise
    /// through cftime.
    Nanoseconds spanOf(double count) const {
        if (const double span = count * static_cast<double>(unit);
            isPandasUnit && std::abs(span) < 0x1p63 && origin > INT64_MIN && origin <= INT64_MAX)
            return static_cast<int64_t>(span);
        auto microseconds =
            static_cast<Nanoseconds>(std::round(static_cast<long double>(count) * unit / microsecond));
        constexpr int64_t inSecond = second / microsecond;
        if (unit >= second && (microseconds - 1) % inSecond == 0)
            --microseconds;
        else if (unit >= second && (microseconds + 1) % inSecond == 0)
            ++microseconds;
        return microseconds * microsecond;
    }

    template <typename T> int64_t ticksOf(T count) const {
        const auto exact = static_cast<long double>(count);
        if (std::isnan(exact) || (std::is_same_v<T, int64_t> && exact == INT64_MIN) ||
            std::ranges::find(fills, exact) != fills.end())
            return INT64_MIN;
        if (std::abs(exact) < 0x1p65L) {
            const Nanoseconds time = origin + (std::is_integral_v<T> ? static_cast<Nanoseconds>(count) * unit
                                                                     : spanOf(static_cast<double>(count)));
            if (beginsAtReform && time < reform)
                fail(ErrorKind::Unsupported,
                     "it has dates before 1582-10-15, in the Julian calendar, which NumPy lacks");
            if (const Nanoseconds ticks = time / tick; ticks > INT64_MIN && ticks <= INT64_MAX)
                return static_cast<int64_t>(ticks);
        }
        fail(ErrorKind::Unsupported, "its stored time {} lies beyond the range of NumPy's", count);
    }

    Array appliedTo(const Array& numbers, DType dtype) const {
        return converted(std::make_shared<const Array>(numbers), dtype, [*this, dtype](const Block& counts) {
            Block times = Block::allocate(dtype, counts.shape);
            visitNumeric(counts.dtype, [&]<typename T>(T) {
                std::ranges::transform(counts.values<T>(), times.writable<int64_t>().begin(),
                                       [&](T count) -> int64_t {
                                           if constexpr (isSmallFloat<T>)
                                               return ticksOf(floatOf(counts.dtype, count));
                                           else if constexpr (std::is_arithmetic_v<T>)
                                               return ticksOf(count);
                                           else
                                               failNotNumeric();
                                       });
            });
            return times;
        });
    }
};

/// Why the first or the last of the dates cannot be held. Those two stand for all, as they do for xarray.
std::optional<Error> misfitIn(const Array& dates, Job& job) {
    const int64_t count = elementCount(dates.shape);
    const auto* strided = std::get_if<Strided>(&dates.layout);
    const bool isEndNear = !strided || !strided->source->hints().sequential || dates.shape.empty() ||
                           strided->strides[0] * dates.shape[0] < 64 * MiB;
    for (const int64_t position : {int64_t{0}, isEndNear ? count - 1 : 0}) {
        if (count == 0)
            break;
        const auto read =
            attempt([&] { return readUnverified(dates, boxAt(unravel(position, dates.shape)), job); });
        if (!read && read.error().kind() == ErrorKind::Unsupported)
            return read.error();
    }
    return std::nullopt;
}

constexpr std::string_view since = " since ";

} // namespace

bool countsFromDate(std::string_view units) {
    return units.find(since) != units.npos;
}

Result<Array> asDates(const Array& numbers, const Fills& fills, const std::string& units,
                      std::string calendar, Job& job) {
    const auto refusal = [](std::string_view why, std::string_view what) {
        return Error(ErrorKind::Unsupported, fmt::format(fmt::runtime(why), inQuotes(what)));
    };
    calendar = QString::fromStdString(calendar).toLower().toStdString();
    const bool isProleptic = calendar == "proleptic_gregorian";
    if (!isProleptic && !calendar.empty() && calendar != "standard" && calendar != "gregorian")
        return refusal("NumPy lacks its calendar {}", calendar);
    const std::string unit = units.substr(0, units.rfind(since));
    const std::string date = units.substr(unit.size() + since.size());
    const std::optional<Nanoseconds> origin = parseDate(QString::fromStdString(date), isProleptic);
    TimeScale scale{origin.value_or(0), lengthOf(QString::fromStdString(unit)), 1, !isProleptic, fills};
    static const QRegularExpression speltOut(u"day|hour|minute|second"_qs,
                                             QRegularExpression::CaseInsensitiveOption);
    scale.isPandasUnit = QString::fromStdString(unit).contains(speltOut);
    if (scale.unit == 0)
        return refusal("{} is not a unit of time with one length", unit);
    if (!origin)
        return refusal("{} is not a date", date);

    Array dates = scale.appliedTo(numbers, dtypeNamed("datetime64[ns]").value_or(DType::DateTime));
    if (!misfitIn(dates, job))
        return dates;
    scale.tick = microsecond;
    dates = scale.appliedTo(numbers, dtypeNamed("datetime64[us]").value_or(DType::DateTime));
    if (const std::optional<Error> misfit = misfitIn(dates, job))
        return Error(ErrorKind::Unsupported, misfit->cause());
    return dates;
}

std::optional<Array> asDurations(const Array& numbers, const Fills& fills, const std::string& units) {
    const std::optional<DType> named = dtypeNamed(textOf(numbers.attributes, "dtype"));
    const int64_t unit = lengthOf(QString::fromStdString(units));
    if (!named || *named <= DType::TimeDelta || *named >= DType::String || unit == 0)
        return std::nullopt;
    int64_t tick = lengthOf(QString::fromUtf8(timeUnitOf(*named)));
    if (tick == 0)
        return std::nullopt;
    // A finer unit than the one named, wherever that would cut a value short.
    tick = dtypeKind(numbers.dtype) == DTypeKind::Float ? 1 : std::min({tick, unit, second});
    const char* name = tick == second          ? "s"
                       : tick == second / 1000 ? "ms"
                       : tick == microsecond   ? "us"
                                               : "ns";
    return TimeScale{.unit = unit, .tick = tick, .fills = fills}.appliedTo(
        numbers, dtypeNamed(fmt::format("timedelta64[{}]", name)).value_or(*named));
}

} // namespace tg::cf
