#pragma once

#include "core/analysis/statistics/statistics.h"

namespace tg {

/// Of the whole array. Jobs that ask about the same one, at once or soon after each other, share one pass.
Statistics sharedStatistics(const ArrayPtr& array, Job& job);

} // namespace tg
