#pragma once

#include "core/analysis/neighbours/vectors.h"
#include "core/samples/coverage.h"
#include "core/samples/fingerprints.h"

namespace tg {

struct Outlier {
    SampleRef sample;
    /// Its distance from its neighbours, as a multiple of the median sample's.
    double score = 0;
};

struct Outliers {
    /// The highest score first.
    std::vector<Outlier> found;
    /// The samples that could not be judged.
    std::vector<LeftOut> unchecked;
    /// How many splits were.
    int judged = 0;
};

/// For each sample, the Euclidean distance to the tenth nearest of up to 2,048 that are spread over the
/// array, itself apart. A fixed set to compare with keeps the work linear (Sugiyama and Borgwardt, 2013), and
/// a few strangers that are alike cannot vouch for each other. It is NaN for a sample that has NaN, Inf or a
/// missing value. Throws Unsupported if there are too few others.
std::vector<double> neighbourDistances(const Vectors& vectors, Job& job);

/// The samples whose distance lies 1.75 interquartile ranges above the upper quartile on a log scale, and is
/// over 1.5 times the median. `splits` has an array of vectors or pictures for each split, or null for one to
/// pass over. Each is judged by itself.
Outliers findOutliers(const std::vector<ArrayPtr>& splits, Job& job);

} // namespace tg
