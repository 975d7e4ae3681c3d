#pragma once

#include "core/source/source.h"

namespace tg {

/// For a folder that is opened again and again: `opened`, in which each array that `isSameArray` as one of
/// `earlier` is the very same pointer, since results are remembered by that. If nothing at all differs, it is
/// `earlier` itself. Otherwise it holds nothing else of `earlier`, which is the last result, or null.
SourcePtr reloadedSource(const SourcePtr& earlier, const SourcePtr& opened, Job& job);

} // namespace tg
