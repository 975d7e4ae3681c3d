#include "core/render/sampling/picture_plan.h"

#include "core/engine/cost/read_cost.h"
#include "core/engine/region.h"
#include "core/io/bytes/byte_source.h"
#include "core/render/gaps.h"
#include "core/work/runtime.h"

#include <algorithm>

namespace tg {
namespace {

Box sampledBox(const PlaneSpec& spec, const CellRect& cells, Resolution most) {
    const auto stepFor = [](int64_t count, int64_t pixels) {
        return std::max<int64_t>(1, divideUp(count, std::max<int64_t>(1, pixels)));
    };
    return spec.boxOf(cells, stepFor(cells.rows, most.height), stepFor(cells.columns, most.width));
}

/// The sample whose shorter side is longest, and of those the one with the most cells.
std::optional<Resolution> bestSample(const CostEstimator& estimator, const PlaneSpec& spec,
                                     const CellRect& cells, Resolution most, SampledRows rows,
                                     int64_t budget) {
    const auto meritOf = [](const Resolution& size) {
        return std::pair(std::min(size.width, size.height), size.width * size.height);
    };
    const auto fewer = [](int64_t count) { return count * 3 / 4; };
    std::optional<Resolution> best;
    for (int64_t height = std::min(most.height, cells.rows); height > 0; height = fewer(height)) {
        Resolution size{std::min(most.width, cells.columns), height};
        while (size.width > 0 && estimator.costOf(sampledBox(spec, cells, size)) > budget)
            size.width = fewer(size.width);
        if (size.width > 0 && (!best || meritOf(size) > meritOf(*best)))
            best = size;
        if (rows == SampledRows::All)
            break;
    }
    return best;
}

/// Whether what a sample has read is still at hand when the rest is, given room in the cache.
bool staysInMemory(const Array& array) {
    const auto* strided = std::get_if<Strided>(&array.layout);
    return !strided || strided->source->hints().inMemory || strided->source->hints().segmented;
}

/// Where each bin is one cell, its extremes are its value.
std::pair<double, double> extremesOf(const Plane& plane, size_t bin) {
    return plane.lows.empty() ? std::pair(plane.values[bin], plane.values[bin])
                              : std::pair(plane.lows[bin], plane.highs[bin]);
}

/// Which of the values of some bins their joined bin shows.
size_t mostTelling(const Plane& plane, const std::vector<size_t>& bins) {
    double mean = 0;
    for (double count = 0; const size_t bin : bins) {
        if (std::isfinite(plane.values[bin]))
            mean += (plane.values[bin] / 2 - mean / 2) / ++count * 2;
    }
    return std::ranges::max(bins, {}, [&](size_t bin) {
        const double value = plane.values[bin];
        // A gap beside values is marked only if its own bin has values too, as on a line.
        const bool isHidden = isGap(value) ? isGap(extremesOf(plane, bin).first) : plane.range.isNanMissing;
        const int rank = std::isinf(value) ? 3 : !std::isnan(value) ? 1 : isHidden ? 0 : isGap(value) ? 2 : 4;
        return std::pair(rank, rank == 1 ? std::abs(value / 2 - mean / 2) : 0);
    });
}

void appendJoined(const Plane& plane, const std::vector<size_t>& bins, Plane& joined) {
    const size_t shown = mostTelling(plane, bins);
    double low = INFINITY;
    double high = -INFINITY;
    for (const size_t bin : bins) {
        if (const auto [least, most] = extremesOf(plane, bin); std::isfinite(least) && std::isfinite(most)) {
            low = std::min(low, least);
            high = std::max(high, most);
        }
    }
    if (low > high)
        std::tie(low, high) = extremesOf(plane, shown);
    joined.values.push_back(plane.values[shown]);
    joined.lows.push_back(low);
    joined.highs.push_back(high);
    if (!plane.labels.empty())
        joined.labels.push_back(plane.labels[shown]);
}

} // namespace

int64_t pictureLimit(const Array& array) {
    // A sample of a sparse array costs as much as all of it.
    return array.readWarning.empty() && !array.sparse() ? unaskedBytes(isRemote(array)) : INT64_MAX;
}

PicturePlan planPicture(const ArrayPtr& array, const PlaneSpec& spec, const CellRect& cells, Resolution most,
                        SampledRows rows, Job& job) {
    const Box box = spec.boxOf(cells);
    const int64_t limit = pictureLimit(*array);
    PicturePlan plan{readCost(*array, box), false, most};
    const bool isSampleFree = plan.cost <= job.runtime().memoryBudget() / 2 && staysInMemory(*array);
    if (limit == INT64_MAX || (plan.cost <= limit && isSampleFree))
        return plan;
    const CostEstimator estimator(array, box, job);
    plan.cost = estimator.costOf(box);
    plan.isOverLimit = plan.cost > limit;
    if (plan.isOverLimit) {
        constexpr Resolution largest{1024, 1024};
        const int64_t budget = isRemote(*array) ? limit / 3 * 2 : 256 * MiB;
        plan.sample = bestSample(estimator, spec, cells, largest, rows, budget);
        if (!plan.sample)
            plan.sample = bestSample(estimator, spec, cells, {1, rows == SampledRows::All ? cells.rows : 1},
                                     rows, limit);
    } else if (const int64_t budget = std::min(plan.cost / 8, 256 * MiB);
               estimator.costOf(sampledBox(spec, cells, most)) > budget) {
        constexpr int64_t leastUseful = 16;
        plan.sample = bestSample(estimator, spec, cells, most, rows, budget);
        if (plan.sample && (plan.sample->height < std::min(leastUseful, cells.rows) ||
                            plan.sample->width < std::min(leastUseful, cells.columns)))
            plan.sample.reset();
    }
    return plan;
}

void probePicture(const ArrayPtr& array, const PlaneSpec& spec, Job& job) {
    const CellRect cells = spec.allCells();
    const int64_t budget = isRemote(*array) ? 4 * MiB : 128 * MiB;
    if (const auto most =
            bestSample(CostEstimator(array, spec.box, job), spec, cells, {64, 64}, SampledRows::Some, budget))
        samplePlane(*array, spec, cells, *most, job);
}

Plane coarsened(const Plane& plane, Resolution most) {
    const int64_t height = plane.height();
    const int64_t width = plane.width();
    const int64_t down = divideUp(height, std::max<int64_t>(1, most.height));
    const int64_t across = divideUp(width, std::max<int64_t>(1, most.width));
    if (down == 1 && across == 1)
        return plane;
    Plane joined{plane.cells, plane.rowBin * down, plane.columnBin * across, plane.channels};
    joined.range = plane.range;
    joined.tally = plane.tally;
    std::vector<size_t> bins;
    for (int64_t layer = 0; layer < plane.channels; ++layer) {
        for (int64_t top = 0; top < height; top += down) {
            for (int64_t left = 0; left < width; left += across) {
                bins.clear();
                for (int64_t row = top; row < std::min(top + down, height); ++row) {
                    for (int64_t column = left; column < std::min(left + across, width); ++column)
                        bins.push_back((layer * height + row) * width + column);
                }
                appendJoined(plane, bins, joined);
            }
        }
    }
    return joined;
}

} // namespace tg
