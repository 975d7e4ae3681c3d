#pragma once

#include "core/base/location.h"
#include "core/source/source.h"

namespace tg {

class KeptSources;

/// Opens a folder of like files, or of like folders, as one source. Each array has a new first axis, "step",
/// that runs over them in their natural order, and has `gapAt`. Tensor data that belongs to no step is among
/// the problems. Steps that `kept` has, and that are unchanged, are not opened again. Errors begin with the
/// location.
SourcePtr openStack(const Location& location, Job& job, KeptSources* kept = nullptr);

/// How many steps the folder would have as a stack, if it looks like a run: it has several numbered files or
/// folders of tensors. Otherwise 0. It goes by their names alone.
int64_t looksLikeRun(const Location& location, Job& job);

struct PlaceInStep {
    /// The step's file or folder.
    Location location;
    /// What the array is called when that is opened by itself. Nothing if the step lacks it.
    std::optional<std::string> array;
};

/// Where one step of the stack at `folder` has the stack's `array`.
PlaceInStep placeInStep(const Location& folder, const Step& step, const std::string& array, Job& job);

} // namespace tg
