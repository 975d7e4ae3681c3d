#include "core/analysis/scan/whole_array.h"

#include "core/analysis/timeline/stacked_statistics.h"
#include "core/engine/cost/read_cost.h"

namespace tg {

bool isCostlyToRead(const Array& array, bool isSourceOverNetwork) {
    return !array.readWarning.empty() || array.pictures() || isRemoteIn(array, isSourceOverNetwork);
}

bool isStackedIn(const Source* source, const Array& array) {
    return source && array.gapAt && source->steps();
}

int64_t bytesForStatistics(const Source* source, const ArrayPtr& array, Job& job) {
    if (array->problem() || array->dtype == DType::String || hasWholeStatistics(array))
        return 0;
    if (!isStackedIn(source, *array))
        return readCost(*array);
    int64_t bytes = 0;
    for (const ArrayPtr& step : stepArraysToRead(*source, *array, job))
        bytes += std::min(readCost(*step), INT64_MAX - bytes);
    return bytes;
}

Statistics statisticsIn(const Source* source, const ArrayPtr& array, Keep keep, Job& job) {
    if (array->dtype == DType::String && !array->problem())
        return {.count = elementCount(array->shape)};
    if (isStackedIn(source, *array) && !hasWholeStatistics(array))
        return stackedStatistics(*source, array, job);
    return wholeStatistics(array, array->problem() ? Keep::Statistics : keep, job);
}

} // namespace tg
