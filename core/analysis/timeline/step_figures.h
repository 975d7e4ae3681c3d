#pragma once

#include "core/analysis/statistics/statistics.h"

namespace tg {

/// The squared L2 distance between two arrays, over the places where both have a finite value.
struct Distance {
    int64_t pairs = 0;
    WideFloat squares = 0;

    /// Takes in `other`, so many times over.
    void add(const Distance& other, int64_t times = 1);
};

/// The blocks hold as many values, of dtypes that can be subtracted.
Distance distanceOf(const Block& a, const Block& b);

/// With their doubles, two runs of this length stay in the first-level cache.
inline constexpr int64_t distanceRunLength = 2048;

/// Of two runs of real numbers, in vectors of doubles. So 64-bit integers round, and the squares of extreme
/// float64 values overflow or vanish.
Distance distanceInDoubles(DType typeA, const uint8_t* a, DType typeB, const uint8_t* b, int64_t count);

/// What one pass learns of one tensor at one step, or of a part of it.
struct StepFigures {
    static constexpr int64_t nowhere = INT64_MAX;

    Statistics statistics;
    /// Positions in the row-major order of the whole tensor.
    int64_t firstNan = nowhere;
    int64_t firstInf = nowhere;
    /// The first where the step before had none, if the two were read side by side.
    int64_t firstNewInf = nowhere;
    /// From the step before, if the two were compared.
    std::optional<Distance> distance;

    /// Looks for the first NaN and Inf among `values`. `positionOf` places them, and must keep their order.
    void locate(const Block& values, const std::function<int64_t(int64_t)>& positionOf);
    /// The same for the values of `box`, in a tensor of `shape`.
    void locate(const Block& values, const Box& box, const Shape& shape);
    /// `before` holds the same box of the step before.
    void locateNewInf(const Block& values, const Block& before, const Box& box, const Shape& shape);
    void merge(const StepFigures& other);

    /// The L2 norm of the finite values.
    WideFloat norm() const;
};

} // namespace tg
