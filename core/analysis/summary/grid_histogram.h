#pragma once

#include "core/analysis/statistics/histogram.h"

namespace tg {

/// An exact histogram from one pass, which is possible without knowing the range because its cells lie on a
/// grid of a power of two: as the range grows, neighbours are joined. The order of the values does not
/// matter.
class GridHistogram {
public:
    GridHistogram() = default;
    /// `figures` are those of `block`, each of whose values counts `times`.
    GridHistogram(const Block& block, const Statistics& figures, int64_t times);

    void merge(const GridHistogram& other);

    /// Up to `most` even bins, which reach a little past the values. `most` is at most 64. For whole numbers
    /// the edges lie half way between them. There must be a finite value.
    Histogram histogram(int64_t most, DType dtype) const;

private:
    /// Cell i holds the values from (first + i) × 2^exponent up to, but not including, the next.
    int m_exponent = 0;
    int64_t m_first = 0;
    std::vector<int64_t> m_counts;
};

} // namespace tg
