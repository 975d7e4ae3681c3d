#pragma once

#include "core/samples/samples.h"

namespace tg {

/// Whether gathering all of the array's samples in another order would take several passes over it.
bool isTooLargeToGather(const Array& array, const Runtime& runtime);

/// All the samples of an array of numbers, in `order`. It reads the array once, into a temporary file in
/// `folder`, which lasts as long as the result. The job advances by one for each value.
ArrayPtr reorderedOnDisk(const Array& array, const SampleList& order, const std::string& folder, Job& job);

} // namespace tg
