#pragma once

#include "core/samples/dataset.h"
#include "core/samples/fingerprints.h"

namespace tg {

/// Groups of pictures that are copies of one another but for compression, size, noise or brightness, within
/// and across splits. Each is in rising order, and they are in the order of their first samples.
///
/// `identical` are the groups of exact copies. Those count as one picture, so a group has at least two that
/// differ. A picture that does not decode, or has NaN or no pattern at all, is in none. Throws Usage unless
/// the samples are pictures.
std::vector<std::vector<SampleRef>>
nearDuplicates(const Dataset& dataset, const std::vector<std::vector<SampleRef>>& identical, Job& job);

} // namespace tg
