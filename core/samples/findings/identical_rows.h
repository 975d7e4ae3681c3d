#pragma once

#include "core/samples/fingerprints.h"

namespace tg {

/// Groups of rows that are equal in all of `columns`, as for pandas' `duplicated`, going by a 128-bit hash.
/// Any NaN equals any other, -0.0 equals 0.0, and a missing value only another. Each group is in rising
/// order, and they are in the order of their first rows. Throws if a column cannot be read.
std::vector<std::vector<SampleRef>> identicalRows(const std::vector<ArrayPtr>& columns, Job& job);

} // namespace tg
