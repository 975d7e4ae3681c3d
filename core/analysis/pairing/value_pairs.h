#pragma once

#include "core/analysis/diff/difference.h"
#include "core/analysis/diff/name_pairs.h"

namespace tg {

/// Gives B the axes of A in each pair whose shapes, or else a sample of whose values, show a transposition.
/// It reads nothing of a pair that is among `earlier`, which must have had the same tolerance.
void alignPairs(std::vector<ArrayPair>& pairs, Tolerance tolerance, Job& job,
                const std::vector<ArrayPair>& earlier = {});

/// Pairs the arrays that are only in A with those only in B, by their shapes and samples of their values.
/// Tied arrays share one counterpart. What is ambiguous stays unpaired, with the reason.
void pairByValues(std::vector<ArrayPair>& pairs, Job& job);

} // namespace tg
