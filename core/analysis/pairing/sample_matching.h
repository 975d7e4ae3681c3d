#pragma once

#include "core/analysis/pairing/sampler.h"

namespace tg {

/// An array among others of the same `sortedLengths`.
struct SampledArray {
    ArrayPtr array;
    size_t side = 0; ///< 0 for A.
    /// One that has been paired by name is here only to show how alike different arrays are.
    bool isUnpaired = true;
    ValueSample sample;
};

/// Unpaired arrays of A and of B, by their numbers, that all stand for the same values. Neither list is
/// empty.
using EqualArrays = std::array<std::vector<size_t>, 2>;

struct SampleMatching {
    std::vector<EqualArrays> matches;
    /// For each unpaired array, why it is in none of them. May be empty.
    std::vector<std::string> reasons;
    /// Larger samples might tell more.
    bool isDoubtful = false;
};

/// Matches arrays whose samples are equal, or else each other's nearest by a clear margin.
SampleMatching matchSamples(const std::vector<SampledArray>& arrays, const Sampler& sampler, Job& job);

/// Whether two samples at that distance bear out what their names suggest, which takes less than a match.
bool areAlike(const ValueSample& a, const ValueSample& b, double distance);

} // namespace tg
