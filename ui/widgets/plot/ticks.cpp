#include "ui/widgets/plot/ticks.h"

#include "core/array/time_text.h"

#include <chrono>
#include <cmath>
#include <fmt/format.h>

namespace tg::ui {
namespace {

/// The smallest of 1, 2, 5, 10, 20 … that is at least `least`, at any magnitude.
long double roundStep(long double least) {
    const long double power = std::pow(10.0L, std::floor(std::log10(least)));
    for (const int factor : {1, 2, 5}) {
        if (factor * power >= least)
            return factor * power;
    }
    return 10 * power;
}

struct Unit {
    std::string_view name;
    long double seconds;
    std::vector<int> steps; ///< How many of it may lie between ticks.
};

const std::vector<Unit>& finestFirst() {
    const std::vector decimal{1, 2, 5, 10, 20, 50, 100, 200, 500};
    static const std::vector<Unit> units{
        {"as", 1e-18L, decimal},
        {"fs", 1e-15L, decimal},
        {"ps", 1e-12L, decimal},
        {"ns", 1e-9L, decimal},
        {"us", 1e-6L, decimal},
        {"ms", 1e-3L, decimal},
        {"s", 1, {1, 5, 15, 30}},
        {"m", 60, {1, 5, 15, 30}},
        {"h", 3600, {1, 3, 6, 12}},
        {"D", 86'400, {1, 2, 5, 10, 20}},
        {"W", 604'800, {}},
        {"M", 2'629'746, {1, 3, 6}},
        {"Y", 31'556'952, {1, 2, 5, 10, 20, 50, 100, 200, 500, 1000, 2000, 5000}}};
    return units;
}

bool isOfTheCalendar(const Unit& unit) {
    return unit.name == "M" || unit.name == "Y";
}

long double secondsToMonth(int64_t monthsSince1970) {
    using namespace std::chrono;
    return sys_seconds(sys_days(1970y / 1 / 1 + months(monthsSince1970))).time_since_epoch().count();
}

Ticks ticksEvery(int64_t step, const Unit& unit, const Unit& own, const ColourScale& scale, bool isDate) {
    const DType dtype =
        dtypeNamed(fmt::format("{}64[{}]", isDate ? "datetime" : "timedelta", unit.name)).value();
    const long double length = unit.seconds / own.seconds;
    Ticks ticks;
    for (auto count = (static_cast<int64_t>(scale.low / length / step) - 1) * step;
         (count - step) * length <= scale.high; count += step) {
        // Months differ in length.
        const long double value = isOfTheCalendar(unit) && !isOfTheCalendar(own)
                                      ? secondsToMonth(unit.name == "Y" ? 12 * count : count) / own.seconds
                                      : count * length;
        if (const double place = fractionOf(static_cast<double>(value), scale);
            place > -1e-9 && place < 1 + 1e-9)
            ticks[place] = QString::fromStdString(formatTime({count}, dtype));
    }
    return ticks;
}

} // namespace

Ticks indexTicks(const Range& range, double from, double to, int most) {
    const auto step =
        static_cast<int64_t>(std::round(roundStep(std::max(1.0, (to - from) / std::max(most, 1)))));
    // With a step of 1 or -1, the round numbers are the indices rather than the positions.
    const int64_t phase = std::abs(range.step) == 1 ? (range.start * -range.step) % step : 0;
    Ticks ticks;
    for (int64_t position = (static_cast<int64_t>(from) / step - 1) * step + phase; position < range.count;
         position += step) {
        const double centre = static_cast<double>(position) + 0.5;
        if (centre > to)
            break;
        if (position >= 0 && centre >= from)
            ticks[centre] = QString::number(range.at(position));
    }
    return ticks;
}

Ticks labelTicks(const LabelSet& labels, int most) {
    const std::vector<int64_t> values = labels.values();
    Ticks ticks;
    for (int64_t i = 0; i < std::ssize(values); i += divideUp(std::ssize(values), std::max(most, 1)))
        ticks[(static_cast<double>(i) + 0.5) / static_cast<double>(values.size())] =
            QString::number(values[i]);
    return ticks;
}

double fractionOf(double value, const ColourScale& scale) {
    const auto place = [&](long double x) { return scale.logarithmic ? std::log(x) : x; };
    return static_cast<double>((place(value) - place(scale.low)) / (place(scale.high) - place(scale.low)));
}

Ticks valueTicks(const ColourScale& scale, int most) {
    most = std::max(most, 3);
    const bool byPowers = scale.logarithmic && scale.high / scale.low >= 100;
    const long double low = byPowers ? std::log10(scale.low) : scale.low;
    const long double high = byPowers ? std::log10(scale.high) : scale.high;
    const long double step = std::max(roundStep((high - low) / most), byPowers ? 1.0L : 0.0L);
    const auto digits = static_cast<int>(std::log10(std::max(std::abs(low), std::abs(high)) / step)) + 2;
    Ticks ticks;
    for (int i = 0; i <= most; ++i) {
        const long double at = (std::ceil(low / step) + i) * step;
        const auto value = static_cast<double>(byPowers ? std::pow(10.0L, at) : at + 0.0L);
        if (at <= high + step * 1e-9L)
            ticks[fractionOf(value, scale)] = QString::number(value, 'g', std::clamp(digits, 6, 17));
    }
    // One tick says nothing of the scale.
    return ticks.size() < 2 && most < 5 ? valueTicks(scale, 5) : ticks;
}

Ticks timeTicks(const ColourScale& scale, DType dtype, int most) {
    const auto own = std::ranges::find(finestFirst(), timeUnitOf(dtype), &Unit::name);
    if (own == finestFirst().end() || scale.logarithmic)
        return {};
    const bool isDate = dtype < DType::TimeDelta;
    const long double furthest = std::max(std::abs(scale.low), std::abs(scale.high));
    const long double least = (static_cast<long double>(scale.high) - scale.low) * own->seconds / most;
    constexpr long double endOfChrono = 6e11;
    if (furthest > 0x1p62L || furthest * own->seconds > endOfChrono)
        return {};
    for (auto unit = own; unit != finestFirst().end(); ++unit) {
        if (!isDate && isOfTheCalendar(*unit) && !isOfTheCalendar(*own))
            break;
        for (const int step : unit->steps) {
            if (step * unit->seconds >= least)
                return ticksEvery(step, *unit, *own, scale, isDate);
        }
    }
    return {};
}

} // namespace tg::ui
