#include "core/samples/bins/round_edges.h"

#include "core/array/clock_units.h"
#include "core/array/time_text.h"
#include "core/engine/time_zones.h"
#include "core/samples/bins/column_keys.h"

#include <QDateTime>
#include <QTimeZone>
#include <fmt/format.h>

#include <charconv>
#include <cmath>

namespace tg {
namespace {

constexpr int mostSteps = 30;
constexpr int64_t oneSecond = 1'000'000'000;
constexpr int64_t oneHour = 3600 * oneSecond;
constexpr int64_t oneDay = 24 * oneHour;

WideKey dividedDown(WideKey value, WideKey divisor) {
    return value / divisor - (value % divisor < 0 ? 1 : 0);
}

WideKey dividedUp(WideKey value, WideKey divisor) {
    return -dividedDown(-value, divisor);
}

/// The first of 1, 2, 5, 10, 20 and so on that is at least `least`.
WideKey roundStep(WideKey least) {
    for (WideKey power = 1;; power *= 10) {
        for (const int digit : {1, 2, 5}) {
            if (digit * power >= least)
                return digit * power;
        }
    }
}

/// The same for nanoseconds, as a clock divides them.
WideKey clockStep(WideKey least) {
    if (least <= oneSecond)
        return roundStep(least);
    for (const int64_t unit : {oneSecond, 60 * oneSecond}) {
        for (const int count : {1, 2, 5, 10, 15, 30}) {
            if (count * unit >= least)
                return count * unit;
        }
    }
    for (const int count : {1, 2, 3, 6, 12}) {
        if (count * oneHour >= least)
            return count * oneHour;
    }
    return roundStep(dividedUp(least, oneDay)) * oneDay;
}

/// From the last that is not above `low` to the first that is above `high`.
std::vector<WideKey> multiplesAround(WideKey low, WideKey high, WideKey step) {
    std::vector<WideKey> multiples{dividedDown(low, step) * step};
    while (multiples.back() <= high)
        multiples.push_back(multiples.back() + step);
    return multiples;
}

/// What a filter makes of a constant that meets the column. NaN if that is out of range.
double constantFor(const Array& column, const std::string& text) {
    double value = NAN;
    std::from_chars(text.data(), text.data() + text.size(), value);
    if (dtypeSize(column.dtype) > 4)
        return value;
    constexpr double roundsToInfinity = 0x1.ffffffp127;
    return std::abs(value) < roundsToInfinity ? static_cast<float>(value) : NAN;
}

std::string withoutPointZero(const std::string& number) {
    return number.ends_with(".0") ? number.substr(0, number.size() - 2) : number;
}

std::vector<RoundEdge> floatEdges(const Array& column, double low, double high) {
    // Halved first, as the difference of two doubles may not be one.
    const double least = std::max((high / 2 - low / 2) / (mostSteps / 2.0), 1e-300);
    const int exponent = static_cast<int>(std::floor(std::log10(least)));
    const double power = std::pow(10.0, exponent);
    const auto step = static_cast<int64_t>(roundStep(static_cast<int64_t>(std::ceil(least / power - 1e-9))));
    const auto first = static_cast<int64_t>(std::floor(low / power / static_cast<double>(step)));
    std::vector<RoundEdge> edges;
    for (int64_t place = first - 1; place <= first + mostSteps + 2; ++place) {
        const std::string decimal = fmt::format("{}e{}", place * step, exponent);
        const double value = constantFor(column, decimal);
        if (std::isnan(value))
            continue;
        if (value <= low)
            edges.clear();
        edges.push_back({keyOfFloat(value), textOfKey(column, keyOfFloat(value))});
        if (value >= high)
            break;
    }
    return edges;
}

std::string durationText(WideKey nanoseconds) {
    // Not in weeks, which few think in.
    const auto* unit = std::find_if(clockUnits.begin() + 1, clockUnits.end(), [&](const ClockUnit& each) {
        return nanoseconds % each.nanoseconds == 0;
    });
    const std::string one = formatTime({1}, *dtypeNamed(fmt::format("timedelta64[{}]", unit->name)));
    return fmt::format("{}{}", nanoseconds / unit->nanoseconds, one.substr(1));
}

/// Instants, in nanoseconds, as the clocks of a column's zone show them.
class ZoneClock {
public:
    /// A filter takes years of four digits. These leave room for a step beyond them.
    static constexpr WideKey earliest = WideKey{-62'135'000'000} * oneSecond;
    static constexpr WideKey latest = WideKey{253'402'000'000} * oneSecond;

    explicit ZoneClock(const Array& column) : m_zone(timeZoneNamed(column.timeZone)) {
        if (!m_zone.isValid())
            m_zone = QTimeZone::utc();
    }

    std::string textOf(WideKey instant) const {
        QDateTime time = timeAt(instant);
        // When clocks go back, what they show may stand for another instant.
        const QDateTime readBack(time.date(), time.time(), m_zone);
        const bool isPlain = readBack.isValid() && readBack.toSecsSinceEpoch() == time.toSecsSinceEpoch();
        time = isPlain ? time : time.toUTC();
        const auto fraction = static_cast<int64_t>(instant - dividedDown(instant, oneSecond) * oneSecond);
        std::string text = time.date().toString(Qt::ISODate).toStdString();
        if (!isPlain || fraction != 0 || time.time() != QTime(0, 0))
            text += fmt::format(" {:02}:{:02}", time.time().hour(), time.time().minute());
        if (fraction != 0 || time.time().second() != 0)
            text += fmt::format(":{:02}", time.time().second());
        if (fraction != 0) {
            text += fmt::format(".{:09}", fraction);
            text.erase(text.find_last_not_of('0') + 1);
        }
        return isPlain ? text : text + "Z";
    }

    std::vector<WideKey> roundInstants(WideKey low, WideKey high, WideKey leastStep) const {
        std::vector<WideKey> instants;
        if (leastStep <= 12 * oneHour) {
            const WideKey offset = WideKey{timeAt(low).offsetFromUtc()} * oneSecond;
            for (const WideKey local : multiplesAround(low + offset, high + offset, clockStep(leastStep)))
                instants.push_back(local - offset);
            return instants;
        }
        for (const QDate day :
             roundDays(timeAt(low).date(), timeAt(high).date(), dividedUp(leastStep, oneDay))) {
            if (const QDateTime start = day.startOfDay(m_zone); start.isValid())
                instants.push_back(WideKey{start.toSecsSinceEpoch()} * oneSecond);
        }
        return instants;
    }

private:
    QDateTime timeAt(WideKey instant) const {
        return QDateTime::fromSecsSinceEpoch(static_cast<int64_t>(dividedDown(instant, oneSecond)), m_zone);
    }

    static std::vector<QDate> roundDays(QDate first, QDate last, WideKey leastDays) {
        std::vector<QDate> days;
        if (leastDays <= 14) {
            // Weeks then begin on Mondays.
            const WideKey step = leastDays <= 2 ? leastDays : dividedUp(leastDays, 7) * 7;
            for (const WideKey day : multiplesAround(first.toJulianDay(), last.toJulianDay(), step))
                days.push_back(QDate::fromJulianDay(static_cast<int64_t>(day)));
            return days;
        }
        const WideKey months = dividedUp(leastDays, 31);
        const WideKey step = months <= 3 ? months : months <= 6 ? 6 : 12 * roundStep(dividedUp(months, 12));
        const auto monthOf = [](QDate day) { return day.year() * 12 + day.month() - 1; };
        for (const WideKey month : multiplesAround(monthOf(first), monthOf(last), step))
            days.emplace_back(static_cast<int>(month / 12), static_cast<int>(month % 12) + 1, 1);
        return days;
    }

    QTimeZone m_zone;
};

std::vector<RoundEdge> timeEdges(const Array& column, WideKey low, WideKey high, WideKey grain) {
    const int64_t tick = nanosecondsPerTick(column.dtype);
    const auto leastStep = [&] {
        // Narrower bins than the values' own steps would be empty by turns.
        const WideKey finest = grain == 0 ? oneDay : std::min<WideKey>(grain * tick, oneDay);
        return std::max({dividedUp(high - low, mostSteps), finest, WideKey{tick}});
    };
    low *= tick;
    high *= tick;
    std::vector<RoundEdge> edges;
    if (column.dtype >= DType::TimeDelta) {
        for (const WideKey edge : multiplesAround(low, high, clockStep(leastStep())))
            edges.push_back({dividedUp(edge, tick), durationText(edge)});
        return edges;
    }
    low = std::clamp(low, ZoneClock::earliest, ZoneClock::latest);
    high = std::clamp(high, ZoneClock::earliest, ZoneClock::latest);
    const ZoneClock clock(column);
    for (const WideKey edge : clock.roundInstants(low, high, leastStep())) {
        if (edge >= ZoneClock::earliest && edge <= ZoneClock::latest)
            edges.push_back({dividedUp(edge, tick), clock.textOf(edge)});
    }
    return edges;
}

WideKey keyOfZero(const Array& column) {
    return column.dtype == DType::UInt64 ? INT64_MIN : 0;
}

std::vector<RoundEdge> wholeEdges(const Array& column, WideKey low, WideKey high) {
    const WideKey zero = keyOfZero(column);
    const WideKey step = roundStep(dividedUp(high - low + 1, mostSteps + 2));
    std::vector<RoundEdge> edges;
    for (const WideKey edge : multiplesAround(low - zero, high - zero, step)) {
        if (dtypeKind(column.dtype) != DTypeKind::Time)
            edges.push_back({edge + zero, fmt::format("{}", edge)});
        else if (edge > INT64_MIN && edge <= INT64_MAX)
            edges.push_back({edge, textOfKey(column, static_cast<int64_t>(edge))});
    }
    return edges;
}

} // namespace

std::vector<RoundEdge> roundEdges(const Array& column, int64_t low, int64_t high, uint64_t grain) {
    std::vector<RoundEdge> edges =
        dtypeKind(column.dtype) == DTypeKind::Float ? floatEdges(column, floatOfKey(low), floatOfKey(high))
        : nanosecondsPerTick(column.dtype) > 0      ? timeEdges(column, low, high, grain)
                                                    : wholeEdges(column, low, high);
    edges.erase(std::ranges::unique(edges, {}, &RoundEdge::key).begin(), edges.end());
    return edges;
}

std::string textOfKey(const Array& column, int64_t key) {
    if (column.dtype == DType::Bool)
        return key != 0 ? "True" : "False";
    if (dtypeKind(column.dtype) == DTypeKind::Float) {
        const double value = floatOfKey(key);
        const std::string brief =
            dtypeSize(column.dtype) > 4 ? formatFloat(value) : formatFloat(static_cast<float>(value));
        // A float32's shortest digits may round to its neighbour on their way through a double.
        return withoutPointZero(constantFor(column, brief) == value ? brief : formatFloat(value));
    }
    if (dtypeKind(column.dtype) != DTypeKind::Time)
        return fmt::format("{}", key - keyOfZero(column));
    const int64_t tick = nanosecondsPerTick(column.dtype);
    const WideKey time = WideKey{key} * tick;
    if (tick > 0 && column.dtype >= DType::TimeDelta)
        return durationText(time);
    return tick > 0 && time >= ZoneClock::earliest && time <= ZoneClock::latest
               ? ZoneClock(column).textOf(time)
               : formatTime({key}, column.dtype);
}

} // namespace tg
