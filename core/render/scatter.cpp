#include "core/render/scatter.h"

#include "core/engine/missing_values.h"
#include "core/render/gaps.h"
#include "core/work/job.h"

#include <algorithm>

namespace tg {
namespace {

template <typename Visit> void forEachPair(const Array& x, const Array& y, Job& job, Visit visit) {
    constexpr int64_t run = 1 << 19;
    for (int64_t first = 0; first < y.shape[0]; first += run) {
        job.checkCancelled();
        const Range range{first, 1, std::min(run, y.shape[0] - first)};
        const Block across = doublesWithGaps(readWithValidity(x, {range}, job));
        const Block up = doublesWithGaps(readWithValidity(y, {range}, job));
        const std::span xs = across.values<double>();
        const std::span ys = up.values<double>();
        for (int64_t i = 0; i < range.count; ++i)
            visit(first + i, xs[i], ys[i]);
    }
}

int64_t binAlong(double value, const ColourScale& scale, int64_t bins) {
    // Halves, so that the widest range does not overflow.
    const double fraction = (value / 2 - scale.low / 2) / (scale.high / 2 - scale.low / 2);
    return fraction > 0 ? std::min(static_cast<int64_t>(fraction * static_cast<double>(bins)), bins - 1) : 0;
}

} // namespace

PairSummary summarisePairs(const Array& x, const Array& y, Job& job) {
    PairSummary summary{.pairs = y.shape[0]};
    forEachPair(x, y, job, [&](int64_t, double across, double up) {
        if (isGap(across) || isGap(up)) {
            ++summary.withMissing;
        } else if (std::isnan(across) || std::isnan(up)) {
            ++summary.withNan;
        } else if (std::isinf(across) || std::isinf(up)) {
            ++summary.withInf;
        } else {
            summary.x.low = std::min(summary.x.low, across);
            summary.x.high = std::max(summary.x.high, across);
            summary.y.low = std::min(summary.y.low, up);
            summary.y.high = std::max(summary.y.high, up);
        }
    });
    return summary;
}

PairCounts countPairs(const Array& x, const Array& y, const ColourScale& across, const ColourScale& up,
                      Resolution size, Job& job) {
    PairCounts grid{size};
    grid.counts.resize(size.width * size.height);
    grid.firsts.resize(grid.counts.size());
    forEachPair(x, y, job, [&](int64_t position, double a, double b) {
        if (a >= across.low && a <= across.high && b >= up.low && b <= up.high) {
            const int64_t bin = binAlong(b, up, size.height) * size.width + binAlong(a, across, size.width);
            if (grid.counts[bin]++ == 0)
                grid.firsts[bin] = position;
            ++grid.inside;
        }
    });
    grid.most = std::ranges::max(grid.counts);
    return grid;
}

} // namespace tg
