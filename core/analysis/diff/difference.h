#pragma once

#include "core/analysis/diff/exact_values.h"

namespace tg {

/// As in np.isclose, values differ if |a - b| > absolute + relative * |b|.
struct Tolerance {
    double absolute = 0;
    double relative = 0;
    bool operator==(const Tolerance&) const = default;
};

/// How the values of A differ from those of B at the same places. NaN equals NaN.
struct Difference {
    int64_t differing = 0;
    /// How many of those that differ have a NaN, Inf or NaT on either side.
    int64_t nonFinite = 0;

    /// The rest covers only the pairs of two finite numbers, which this counts.
    int64_t finite = 0;
    WideFloat maxAbsolute = 0;
    /// The same with every digit, where integers or times meet.
    WideInteger maxSteps = 0;
    /// Of |a - b| / |b|: infinite if some b is zero where a is not.
    WideFloat maxRelative = 0;
    WideFloat products = 0;
    WideFloat squaresA = 0;
    WideFloat squaresB = 0;
    WideFloat squaredGaps = 0;

    /// NaN if either side is all zeros.
    double cosine() const;
    /// The root of the mean of |a - b|². NaN if no pair is finite.
    double rmse() const;
    /// ‖a - b‖ / ‖b‖. If b is all zeros it is infinite, or NaN if a is too.
    double relativeL2() const;
    void merge(const Difference& other);
};

/// The blocks hold as many values, of any dtypes. Values that never meet, such as strings and
/// numbers, all differ.
Difference differenceOf(const Block& a, const Block& b, Tolerance tolerance);
/// One streaming pass over two readable arrays of one shape.
Difference computeDifference(const Array& a, const Array& b, Tolerance tolerance, Job& job);

/// With their doubles, two runs of this length stay in the first-level cache.
inline constexpr int64_t differenceRunLength = 2048;

/// Compares two runs of real numbers in vectors of doubles. So 64-bit integers round, and the figures
/// of extreme float64 values overflow or vanish, though not their counts.
Difference differenceInDoubles(const Block& a, const Block& b, Tolerance tolerance);

} // namespace tg
