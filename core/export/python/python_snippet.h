#pragma once

#include "core/analysis/derive/reduction.h"
#include "core/base/location.h"
#include "core/source/source.h"

namespace tg {

/// A slice of one array, and what to do with it, for "Copy as Python".
struct SnippetRequest {
    Location location;
    SourcePtr source;
    ArrayPtr array; ///< As the source gives it.
    /// Another shape for its values, to which `slice` then refers.
    std::optional<Shape> shape;
    Slice slice;
    std::optional<Reduction> reduction;
    std::vector<int64_t> axes; ///< Of the slice's shape. None means all.
    std::vector<std::string> nameFiles;
    /// If there are any, these indices of the first axis, in this order, take the place of the slice's.
    std::vector<int64_t> samples;
};

/// A script that leaves the slice in `array`, for NumPy. It uses the format's usual library where that
/// gives the same values without running code from the file, and otherwise `tensorglass.open`.
/// Floats that NumPy lacks become float32.
std::string pythonSnippet(SnippetRequest request, Job& job);

} // namespace tg
