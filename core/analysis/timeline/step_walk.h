#pragma once

#include "core/analysis/timeline/step_figures.h"

namespace tg {

/// One tensor at one step. Both arrays are readable, and have a number at each index.
struct StepTask {
    ArrayPtr array;
    /// If set, the step before, which has the same shape.
    ArrayPtr previous;
};

/// Gets the number of a task, and its figures or why its array cannot be read. Several workers may call it
/// at once.
using StepConsumer = std::function<void(size_t, const Result<StepFigures>&)>;

/// Advances the job by the values of each task. Where one task's `previous` is the array of the task before,
/// each tile walks through those steps, so that it is read once. A lost connection is thrown, as it says
/// nothing of the data and would fail every further read.
void measureSteps(std::span<const StepTask> tasks, Job& job, const StepConsumer& consume);

} // namespace tg
