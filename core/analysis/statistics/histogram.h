#pragma once

#include "core/analysis/statistics/statistics.h"

namespace tg {

/// As in NumPy, a bin holds its lower edge, and only the last holds its upper edge too.
struct Bins {
    std::vector<WideFloat> edges;
    /// The edges are doubles at even distances, so that a value's bin can be computed.
    bool isEven = false;

    /// The bins of numpy.histogram, or finer edges where doubles cannot tell the values apart.
    static Bins even(WideFloat low, WideFloat high, int64_t count, DType dtype);
    /// Up to `most` bins that each hold as many whole numbers as the next.
    static Bins ofWholeNumbers(WideFloat low, WideFloat high, int64_t most, DType dtype);
    /// `low` is positive, and below `high`.
    static Bins logarithmic(double low, double high, int64_t count);

    /// 0 is below the bins, and `edges.size()` above them.
    size_t slotOf(WideFloat value) const;
};

/// Of the finite values. Complex values count by their magnitude.
struct Histogram {
    Bins bins;
    std::vector<int64_t> counts;
    int64_t below = 0;
    int64_t above = 0;
};

/// Vectorised. Adds one to the slot of each finite number; there is one more slot than edges.
void countInSlots(const Block& block, const Bins& bins, std::span<int64_t> slots);

/// One streaming pass over numbers.
Histogram computeHistogram(const Array& array, const Box& box, const Bins& bins, Job& job);

/// The lowest and highest finite value that remain when `percent` of them are cut from each end.
/// They are values of the data, as doubles, so no outlier has a share in them. `statistics` are those of
/// `box`, and count a finite value. It takes a few streaming passes, however the values are spread.
std::pair<double, double> clippedRange(const Array& array, const Box& box, const Statistics& statistics,
                                       double percent, Job& job);

/// The lowest finite value above zero, if there is one. One streaming pass.
std::optional<double> lowestPositive(const Array& array, const Box& box, Job& job);

} // namespace tg
