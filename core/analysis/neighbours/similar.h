#pragma once

#include "core/analysis/neighbours/vectors.h"

namespace tg {

enum class Metric {
    Cosine, ///< One less the cosine. It is 1 if either vector is all zeros, as in scikit-learn.
    L2,
};

/// From "cosine" or "l2". Throws Usage.
Metric parseMetric(std::string_view name);

struct Neighbour {
    double distance = 0;
    int64_t index = 0;
    auto operator<=>(const Neighbour&) const = default;
};

struct Similar {
    /// The nearest first, and of those that are equally near the earliest.
    std::vector<Neighbour> neighbours;
    /// How many samples have NaN, Inf or a missing value, and so no distance.
    int64_t leftOut = 0;
};

/// The samples nearest to the one at `index`, but for itself, by one exact pass in float64.
Similar findSimilar(const Vectors& vectors, int64_t index, Metric metric, int64_t limit, Job& job);

} // namespace tg
