#pragma once

#include "core/samples/pairing.h"

// Which arrays of a source describe the same samples, and which are the same thing in its other splits.
namespace tg {

/// The names of the arrays and tables whose rows are the same samples as those of `name`, which is among
/// them.
std::vector<std::string> arraysOfSameRows(const SourcePtr& source, const Location& location,
                                          const std::string& name, Job& job);

/// One pair for each split, `own` among them, with the column that `own` has for its images. `pairs` are all
/// that were found, in which each further column of pictures passes for a split. A split is left out if
/// `own` is such a column, and the split lacks it.
std::vector<SamplePair> splitsLike(const Source& source, const std::vector<SamplePair>& pairs,
                                   const SamplePair& own, Job& job);

} // namespace tg
