#include "core/analysis/timeline/timeline_shades.h"

#include <algorithm>

namespace tg {
namespace {

/// Those that a logarithmic scale can place.
std::vector<double> placeableIn(const TimelineRow& row, Measure measure) {
    std::vector<double> values;
    for (const TimelineCell& cell : row.cells) {
        if (const double value = cell.valueOf(measure); value > 0 && std::isfinite(value))
            values.push_back(value);
    }
    return values;
}

/// The lower of two in the middle, so that of two steps the one that has exploded stands out.
double medianOf(std::vector<double>& values) {
    const auto middle = values.begin() + (std::ssize(values) - 1) / 2;
    std::ranges::nth_element(values, middle);
    return *middle;
}

/// Nothing if the cell takes a colour of the scale.
std::optional<Shade> markOf(const TimelineCell& cell, Measure measure) {
    using enum TimelineCell::State;
    if (cell.bad() > 0 && measure == Measure::BadValues)
        return std::nullopt;
    if (cell.bad() > 0)
        return cell.nan > 0 ? shade::nan : shade::inf;
    if (cell.state == Pending || cell.state == Unreadable)
        return cell.state == Pending ? shade::pending : shade::unreadable;
    if (cell.state != Measured)
        return shade::gap;
    return std::isnan(cell.valueOf(measure)) ? std::optional(shade::none) : std::nullopt;
}

} // namespace

std::vector<Shade> TimelineShades::pooled(const CellRect& part, int64_t height, int64_t width) const {
    const auto isMilder = [&](Shade a, Shade b) {
        const auto rankOf = [&](Shade one) {
            return isCount && one > shade::lowest && one <= shade::highest ? one + shade::nan : one;
        };
        return rankOf(a) < rankOf(b);
    };
    std::vector<Shade> pixels(height * width);
    std::vector<Shade> line(part.columns);
    for (int64_t y = 0; y < height; ++y) {
        std::ranges::fill(line, shade::none);
        for (int64_t row = y * part.rows / height; row < (y + 1) * part.rows / height; ++row) {
            const Shade* from = &cells[(part.row + row) * steps + part.column];
            for (int64_t step = 0; step < part.columns; ++step)
                line[step] = std::max(line[step], from[step], isMilder);
        }
        for (int64_t x = 0; x < width; ++x)
            pixels[y * width + x] =
                *std::max_element(line.begin() + x * part.columns / width,
                                  line.begin() + (x + 1) * part.columns / width, isMilder);
    }
    return pixels;
}

TimelineShades shadesOf(const TimelineTable& table, std::span<const size_t> rows, Measure measure,
                        bool isPerRow) {
    const bool isCount = measure == Measure::BadValues;
    TimelineShades shades{std::ssize(rows), std::ssize(table.steps), {}, INFINITY, 0, isPerRow && !isCount,
                          isCount};
    std::vector<double> units;
    for (const size_t row : rows) {
        std::vector<double> values = placeableIn(*table.rows[row], measure);
        units.push_back(shades.isPerRow && !values.empty() ? medianOf(values) : 1);
        for (const double value : values) {
            shades.low = std::min(shades.low, value / units.back());
            shades.high = std::max(shades.high, value / units.back());
        }
    }
    if (shades.isPerRow) {
        // A calm run stays pale, and one wild tensor does not bleach another that is only ten times out.
        shades.high = std::clamp(std::max(shades.high, 1 / shades.low), 2.0, 10.0);
        shades.low = 1 / shades.high;
    } else {
        shades.low = isCount || shades.high == 0 ? 1 : shades.low;
        shades.high = shades.high > shades.low ? shades.high : shades.low * 10;
    }
    const double span = std::log(shades.high) - std::log(shades.low);
    shades.cells.reserve(shades.rows * shades.steps);
    for (size_t i = 0; i < rows.size(); ++i) {
        const double floor = std::log(units[i]) + std::log(shades.low);
        for (const TimelineCell& cell : table.rows[rows[i]]->cells) {
            const std::optional<Shade> mark = markOf(cell, measure);
            const double value = mark ? 0 : cell.valueOf(measure);
            // The lowest colour is kept for zero.
            const double place =
                value > 0 ? 1 + 254 * std::clamp((std::log(value) - floor) / span, 0., 1.) : 0;
            shades.cells.push_back(mark.value_or(static_cast<Shade>(shade::lowest + std::lround(place))));
        }
    }
    return shades;
}

double peakRatioOf(const TimelineRow& row, Measure measure) {
    std::vector<double> values = placeableIn(row, measure);
    if (values.empty())
        return 0;
    const double peak = std::ranges::max(values);
    return measure == Measure::BadValues ? peak : peak / medianOf(values);
}

} // namespace tg
