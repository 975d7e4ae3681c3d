#include "core/render/pooling/clipped_bins.h"

#include <algorithm>
#include <map>

namespace tg {

std::vector<ClippedBin> clippedBins(const Plane& plane, const ValueRange& range, const ColourScale& scale) {
    constexpr int64_t partsAlongSide = 6;
    constexpr size_t mostForEachEnd = 3;
    std::vector<ClippedBin> found;
    const int64_t width = plane.width();
    const int64_t height = plane.height();
    for (const double sign : {1.0, -1.0}) {
        if (!range.isOutlier((sign > 0 ? scale.above : scale.below).value_or(NAN)))
            continue;
        const std::vector<double>& values =
            plane.lows.empty() ? plane.values : (sign > 0 ? plane.highs : plane.lows);
        const double end = sign > 0 ? scale.high : -scale.low;
        // One for each part, or else a column of outliers would leave none for the rest.
        std::map<int64_t, int64_t> furthestIn;
        for (int64_t bin = 0; bin < std::ssize(values); ++bin) {
            if (sign * values[bin] <= end || !range.isOutlier(values[bin]))
                continue;
            const int64_t down = bin / width * partsAlongSide / (height * plane.channels);
            const int64_t across = bin % width * partsAlongSide / width;
            int64_t& furthest = furthestIn.try_emplace(down * partsAlongSide + across, bin).first->second;
            furthest = sign * values[bin] > sign * values[furthest] ? bin : furthest;
        }
        std::vector<std::pair<double, int64_t>> ranked;
        ranked.reserve(furthestIn.size());
        for (const auto& [part, bin] : furthestIn)
            ranked.emplace_back(-sign * values[bin], bin);
        std::ranges::sort(ranked);
        ranked.resize(std::min(ranked.size(), mostForEachEnd));
        for (const auto& [value, bin] : ranked) {
            const int64_t row = bin / width % height * plane.rowBin;
            const int64_t column = bin % width * plane.columnBin;
            found.push_back({bin / width / height,
                             {plane.cells.row + row, plane.cells.column + column,
                              std::min(plane.rowBin, plane.cells.rows - row),
                              std::min(plane.columnBin, plane.cells.columns - column)}});
        }
    }
    return found;
}

CellRect furthestCellIn(const Array& array, const PlaneSpec& spec, const CellRect& bin,
                        const ColourScale& scale, Job& job) {
    const std::vector<double> values = samplePlane(array, spec, bin, {bin.columns, bin.rows}, job).values;
    const auto excessOf = [&](double value) {
        return std::isfinite(value) ? std::max(value / 2 - scale.high / 2, scale.low / 2 - value / 2)
                                    : -INFINITY;
    };
    const int64_t position = std::ranges::max_element(values, {}, excessOf) - values.begin();
    return {bin.row + position / bin.columns % bin.rows, bin.column + position % bin.columns, 1, 1};
}

} // namespace tg
