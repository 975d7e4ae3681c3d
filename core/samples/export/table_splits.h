#pragma once

#include "core/samples/pairing.h"

namespace tg {

/// `own` has a table for its images. If that or a table beside it is named as a split, this gives them all,
/// each with the column that has the name of its labels. Otherwise it gives `own` alone.
std::vector<SamplePair> tablesOfSplits(const Source& source, const SamplePair& own, Job& job);

} // namespace tg
