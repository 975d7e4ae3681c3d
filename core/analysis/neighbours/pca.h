#pragma once

#include "core/analysis/neighbours/matrix.h"
#include "core/analysis/neighbours/vectors.h"

namespace tg {

/// Samples along their principal axes, of which the first has the most variance.
struct Projection {
    /// A row for each of `samples`, in units of `scale`, so that no square overflows a float.
    Matrix points;
    double scale = 1;
    /// In rising order: those without NaN, Inf or a missing value.
    std::vector<int64_t> samples;
};

/// Of every usable sample. Along each axis the largest weight is positive, as in scikit-learn. Vectors of up
/// to 1,024 values take three passes. Wider ones take a pass for each refinement of the axes, at most twelve.
Projection principalComponents(const Vectors& vectors, int64_t components, Job& job);

} // namespace tg
