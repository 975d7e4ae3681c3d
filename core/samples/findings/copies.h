#pragma once

#include "core/samples/dataset.h"
#include "core/samples/fingerprints.h"

// Which of a group of duplicates to keep.
namespace tg {

using SampleGroups = std::vector<std::vector<SampleRef>>;

/// Each group with the copy that is best kept first: that of a test split, then of a validation split, and
/// last of a training split, so that scores stay comparable. Otherwise the earliest.
SampleGroups keeperFirst(SampleGroups groups, const Dataset& dataset);

/// The groups of near duplicates, which hold all identical copies of their members, and the groups of
/// identical samples that are in none of those.
SampleGroups allCopies(const SampleGroups& identical, SampleGroups near);

/// The members of each group that come after the first that is not gone, and are not gone either.
std::vector<SampleRef> surplusCopies(const SampleGroups& groups,
                                     const std::function<bool(const SampleRef&)>& isGone);

} // namespace tg
