#pragma once

#include "core/render/plane.h"

// The values of one array against those of another. Both arrays have one axis, of the same length.
namespace tg {

struct PairSummary {
    /// Of the pairs in which both are finite.
    ValueRange x;
    ValueRange y;
    int64_t pairs = 0;
    /// A pair counts in the first of these that applies.
    int64_t withMissing = 0;
    int64_t withNan = 0;
    int64_t withInf = 0;
};

PairSummary summarisePairs(const Array& x, const Array& y, Job& job);

/// How many pairs lie in each bin of a grid. Its rows run from the low end of y.
struct PairCounts {
    Resolution size;
    std::vector<int64_t> counts;
    /// The position of each bin's first pair.
    std::vector<int64_t> firsts;
    int64_t inside = 0;
    int64_t most = 0; ///< In one bin.
};

/// The grid spans both scales, with their ends.
PairCounts countPairs(const Array& x, const Array& y, const ColourScale& across, const ColourScale& up,
                      Resolution size, Job& job);

} // namespace tg
