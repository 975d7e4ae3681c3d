#pragma once

#include "core/source/source.h"

namespace tg {

/// One array for each name in the steps' sources, with a new first axis that runs over the steps. Its
/// problems are those of the steps, and their arrays that do not fit. Equal steps give the same pointer for
/// as long as it is in use.
SourcePtr stackedSource(std::vector<Step> steps, Job& job);

} // namespace tg
