#include "core/array/time_text.h"
#include "ui/widgets/plot/ticks.h"

#include <fmt/format.h>

#include <chrono>
#include <cmath>

namespace tg::ui {
namespace {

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
