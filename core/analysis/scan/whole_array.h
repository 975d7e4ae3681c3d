#pragma once

#include "core/analysis/summary/value_summary.h"
#include "core/source/source.h"

// The statistics of one array of a source, for the window. They come from what is known already where they
// can: a picture's pass, another job's, or the earlier steps of a stack. `source` may be null.
namespace tg {

/// Whether reading all of it goes over a network, decodes pictures or has a stated cost, so that it waits to
/// be asked for.
bool isCostlyToRead(const Array& array, bool isSourceOverNetwork = false);

/// Whether its first axis runs over the steps of `source`.
bool isStackedIn(const Source* source, const Array& array);

/// What `statisticsIn` would read now. This reads no values.
int64_t bytesForStatistics(const Source* source, const ArrayPtr& array, Job& job);
Statistics statisticsIn(const Source* source, const ArrayPtr& array, Keep keep, Job& job);

} // namespace tg
