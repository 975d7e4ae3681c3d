#pragma once

#include "core/source/source.h"

namespace tg {

using FindProblems = std::function<std::vector<Error>(Job&)>;

/// A listed source with further problems, which are too dear to look for until an answer needs them.
SourcePtr withLateProblems(SourcePtr listed, FindProblems look);

} // namespace tg
