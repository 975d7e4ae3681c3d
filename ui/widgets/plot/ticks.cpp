#include "ui/widgets/plot/ticks.h"

#include "core/array/time_text.h"

#include "core/render/named_axes.h"
#include "ui/state/axis_text.h"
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
    // Round years, such as 1900, and not round distances from 1970.
    const int64_t phase = isDate && unit.name == "Y" ? 1970 % step : 0;
    for (auto count = (static_cast<int64_t>(scale.low / length / step) - 1) * step - phase;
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

/// Zero, and powers of ten on both sides of it.
Ticks symmetricLogTicks(const ColourScale& scale, int most) {
    const double decades = scale.placeOf(scale.high) - scale.placeOf(scale.low);
    // Twice as dense as others, since a decade that is left out makes the scale hard to read.
    const int step = std::max(1, static_cast<int>(std::ceil(decades / (2 * most))));
    const auto furthest =
        static_cast<int>(scale.placeOf(std::max(-scale.low, scale.high)) + 1e-9) / step * step;
    Ticks ticks;
    for (int place = -furthest; place <= furthest; place += step) {
        const double value = scale.valueAt(place);
        if (const double fraction = fractionOf(value, scale); fraction > -1e-9 && fraction < 1 + 1e-9)
            ticks[fraction] = QString::number(value);
    }
    return ticks;
}

Ticks cellTicks(const Ruler& ruler, double from, double to, int most) {
    const Range& held = ruler.coordinates->positions;
    const auto spacing = static_cast<double>(held.step);
    const auto step = static_cast<int64_t>(std::max(1.0, std::ceil((to - from) / spacing / most - 1e-9)));
    const auto first =
        static_cast<int64_t>(std::max(0.0, (from - static_cast<double>(held.start)) / spacing));
    Ticks ticks;
    for (int64_t i = first / step * step; i < held.count; i += step) {
        const double centre = static_cast<double>(held.at(i)) + 0.5;
        if (centre > to)
            break;
        if (centre >= from)
            ticks[centre] = ruler.labelAt(held.at(i));
    }
    return ticks;
}

/// At the round coordinates between two positions, however near to each other those lie.
Ticks roundTicks(const Ruler& ruler, double from, double to, int most) {
    const Coordinates& coordinates = *ruler.coordinates;
    const DType dtype = coordinates.values.dtype;
    const long double low = std::min(coordinates.valueAt(from), coordinates.valueAt(to));
    const long double high = std::max(coordinates.valueAt(from), coordinates.valueAt(to));
    const long double largest = std::max(-low, high);
    Ticks ticks;
    if (from >= to || high - low <= largest * 1e-14L)
        return ticks;
    if (dtypeKind(dtype) == DTypeKind::Time) {
        const Ticks times =
            timeTicks({.low = static_cast<double>(low), .high = static_cast<double>(high)}, dtype, most);
        for (auto time = times.begin(); time != times.end(); ++time)
            ticks[coordinates.positionOf(low + time.key() * (high - low))] = readableDate(time.value());
        return ticks;
    }
    const long double least =
        std::max((high - low) / most, dtypeKind(dtype) == DTypeKind::Float ? 0.0L : 1.0L);
    long double step = roundStep(least);
    for (const int degrees : {180, 90, 60, 30, 15}) {
        if (degreesIn(ruler.unit) != Degrees::None && least > 10 && least <= degrees)
            step = degrees;
    }
    const int digits = std::clamp(static_cast<int>(std::log10(largest / step)) + 2, 6, 17);
    for (int i = 0; i <= most; ++i) {
        const long double value = (std::ceil(low / step - 1e-9L) + i) * step + 0.0L;
        if (value <= high + step * 1e-9L)
            ticks[std::clamp(coordinates.positionOf(value), from, to)] =
                withHemisphere(QString::number(static_cast<double>(value), 'g', digits), ruler.unit);
    }
    return ticks;
}

/// Where uneven coordinates lie on even cells, one step does not suit the whole axis.
Ticks scatteredTicks(const Ruler& ruler, double from, double to, int most) {
    const double slot = (to - from) / most;
    Ticks ticks;
    for (double start = from; start + slot / 3 < to && start + slot / 2 > start;) {
        Ticks roundest;
        for (int wanted = 1; wanted <= 16 && roundest.isEmpty(); wanted *= 2)
            roundest = roundTicks(ruler, start, std::min(to, start + slot / 2), wanted);
        if (!roundest.isEmpty())
            ticks[roundest.firstKey()] = roundest.first();
        start = roundest.isEmpty() ? start + slot / 2 : std::max(start, roundest.firstKey()) + slot;
    }
    return ticks;
}

bool areWellSpread(const Ticks& ticks, double span, int most) {
    const QList<double> places = ticks.keys();
    const auto areClose = [&](double a, double b) { return b - a < 0.7 * span / most; };
    return places.size() > 1 && places.last() - places.first() > span / 2 &&
           std::adjacent_find(places.begin(), places.end(), areClose) == places.end();
}

} // namespace

Ticks rulerTicks(const Ruler& ruler, double from, double to, int most, bool isProportional) {
    if (ruler.showsIndices())
        return indexTicks(ruler.range, from, to, most);
    const Coordinates* coordinates = ruler.shown();
    if (!coordinates)
        return {};
    most = std::max(most, 1);
    // Between a few dates or whole numbers, a round value would be one that the axis lacks.
    const bool namesEach = dtypeKind(coordinates->values.dtype) != DTypeKind::Float && to - from <= most;
    if (coordinates->ordered.empty() || (namesEach && !isProportional))
        return cellTicks(ruler, from, to, most);
    // Nothing is known beyond what has been read, though even coordinates reach to their cells' edges.
    const Range& held = coordinates->positions;
    const double margin = coordinates->areEven ? 0.5 : 0;
    const double first = std::max(from, static_cast<double>(held.start) + 0.5 - margin);
    const double last = std::min(to, static_cast<double>(held.at(held.count - 1)) + 0.5 + margin);
    Ticks ticks = roundTicks(ruler, first, last, most);
    if (!coordinates->areEven && !isProportional && !areWellSpread(ticks, last - first, most))
        ticks = scatteredTicks(ruler, first, last, most);
    if (ticks.size() < 2)
        ticks = roundTicks(ruler, first, last, coordinates->areEven || isProportional ? 2 * most : 1);
    return ticks.size() < 2 ? cellTicks(ruler, from, to, isProportional ? 2 : most) : ticks;
}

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
    const auto place = [&](long double x) {
        return scale.logarithmic        ? std::log(x)
               : scale.linearWithin > 0 ? scale.placeOf(static_cast<double>(x))
                                        : x;
    };
    return static_cast<double>((place(value) - place(scale.low)) / (place(scale.high) - place(scale.low)));
}

Ticks valueTicks(const ColourScale& scale, int most) {
    most = std::max(most, 3);
    if (const Ticks powers = scale.linearWithin > 0 ? symmetricLogTicks(scale, most) : Ticks();
        powers.size() > 1)
        return powers;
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

QString overflowText(double value, const ColourScale& scale) {
    const double end = value < scale.low ? scale.low : scale.high;
    int digits = 4;
    while (digits < 17 && QString::number(value, 'g', digits) == QString::number(end, 'g', digits))
        ++digits;
    return QString::number(value, 'g', digits);
}

Ticks timeTicks(const ColourScale& scale, DType dtype, int most) {
    const auto own = std::ranges::find(finestFirst(), timeUnitOf(dtype), &Unit::name);
    if (own == finestFirst().end() || scale.logarithmic)
        return {};
    const bool isDate = dtype < DType::TimeDelta;
    const long double furthest = std::max(std::abs(scale.low), std::abs(scale.high));
    const long double least = (static_cast<long double>(scale.high) - scale.low) * own->seconds / most;
    constexpr long double endOfChrono = 6e11;
    if (furthest > 0x1.fp62L || furthest * own->seconds > endOfChrono)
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
