#pragma once

#include "core/analysis/statistics/statistics.h"
#include "core/text/json_text.h"

namespace tg {

/// From "count" to "std". A missing number is "null". Unless they are `forJson`, the extremes print as values
/// of the dtype do.
JsonMembers figuresOf(const Statistics& statistics, DType dtype, bool forJson);

/// One of the "arrays" of `stats --json`.
JsonMembers statisticsAsJson(const Array& array, const Statistics& statistics);

} // namespace tg
