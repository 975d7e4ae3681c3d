#include "ui/state/steps.h"

namespace tg::ui {
namespace {

/// A step that is still being written does not count.
int64_t newestStep(const Array& array) {
    int64_t step = array.shape[0] - 1;
    while (step > 0 && array.gapAt(step))
        --step;
    return step;
}

std::shared_ptr<const std::vector<Step>> stepsOf(const ArrayRef& shown) {
    return shown.source && shown.array && shown.array->gapAt ? shown.source->steps() : nullptr;
}

} // namespace

SliceState firstSlicing(const Array& array) {
    SliceState slicing(array);
    if (!array.gapAt)
        return slicing;
    if (const Shape ofStep(array.shape.begin() + 1, array.shape.end()); elementCount(ofStep) != 1) {
        const std::vector<AxisKind>& kinds = slicing.kinds();
        Slice slice =
            SliceState(array.dtype, ofStep, {kinds.begin() + (kinds.empty() ? 0 : 1), kinds.end()}).slice();
        slice.box.insert(slice.box.begin(), Range::only(0));
        slice.dropped.insert(slice.dropped.begin(), true);
        slicing.setSlice(std::move(slice));
    }
    // A line has no slider, but it keeps the step for the next array.
    slicing.setPosition(0, newestStep(array));
    return slicing;
}

std::optional<int64_t> stepOnShow(const Array& array, const SliceState& slicing) {
    if (!array.gapAt || slicing.role(0) > AxisRole::Frames || slicing.sliderRange(0).count == 0)
        return std::nullopt;
    return slicing.sliderRange(0).at(slicing.position(0));
}

void keepStep(const ArrayRef& earlier, const SliceState& before, const ArrayRef& shown, SliceState& slicing,
              bool followsNewest) {
    const auto old = stepsOf(earlier);
    const auto steps = stepsOf(shown);
    if (!old || !steps || earlier.location != shown.location || before.sliderRange(0).count == 0)
        return;
    const int64_t stood = before.sliderRange(0).at(before.position(0));
    auto same = std::ranges::find(*steps, (*old)[stood].name, &Step::name);
    if (same == steps->end())
        same = std::ranges::find_if(
            *steps, [&](const Step& step) { return naturallyBefore((*old)[stood].name, step.name); });
    int64_t step = std::min(same - steps->begin(), std::ssize(*steps) - 1);
    if (followsNewest && stood >= newestStep(*earlier.array))
        step = std::max(step, newestStep(*shown.array));
    const Range range = slicing.sliderRange(0);
    slicing.setPosition(0, (step - range.start) / range.step);
}

} // namespace tg::ui
