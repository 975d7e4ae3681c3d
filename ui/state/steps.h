#pragma once

#include "ui/state/array_ref.h"
#include "ui/state/slice_state.h"

// The first axis of a stack, which runs over its steps.
namespace tg::ui {

/// How an array is first shown. A stack stands on its newest step, except that a scalar is a line over all.
SliceState firstSlicing(const Array& array);

/// The step on which the slider stands. Nothing if the array is no stack, or several steps are on screen.
std::optional<int64_t> stepOnShow(const Array& array, const SliceState& slicing);

/// Moves `slicing` to the step on which `before` stood in `earlier`, if both are of one stack, or to the next
/// if that has been deleted. With `followsNewest`, a slider that stood on the newest step stays on the
/// newest.
void keepStep(const ArrayRef& earlier, const SliceState& before, const ArrayRef& shown, SliceState& slicing,
              bool followsNewest);

} // namespace tg::ui
