#include "ui/widgets/plot/ticks.h"

#include <cmath>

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

} // namespace tg::ui
