#include "core/analysis/timeline/stacked_statistics.h"

#include "core/analysis/timeline/step_records.h"
#include "core/text/text.h"
#include "core/work/job.h"

namespace tg {

Statistics stackedStatistics(const Source& stack, const ArrayPtr& array, Job& job) {
    if (array->dtype == DType::String || array->problem())
        return sharedStatistics(array, job);
    job.expect(elementCount(array->shape));
    const StepRecords records(stack);
    records.measure({&array, 1}, job);
    Statistics total;
    for (size_t step = 0; const StepEntry& entry : records.entriesOf(*array, records.allSteps(), job)) {
        const std::string& name = records.steps()[step].name;
        if (const auto position = static_cast<int64_t>(step++);
            entry.isUnreadable && array->gapAt && !array->gapAt(position))
            throw entry.gap->within(printable(name));
        if (entry.gap)
            continue;
        if (!*entry.figures)
            throw entry.figures->error().within(printable(name));
        total.merge((*entry.figures)->statistics);
    }
    total.missing = elementCount(array->shape) - total.count;
    return total;
}

std::vector<ArrayPtr> stepArraysToRead(const Source& stack, const Array& array, Job& job) {
    if (array.dtype == DType::String)
        return {};
    const StepRecords records(stack);
    return arraysDueIn(records.entriesOf(array, records.allSteps(), job));
}

} // namespace tg
