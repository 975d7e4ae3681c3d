#pragma once

#include "core/array/array.h"

namespace tg {

/// Visits the values of `box` in no order, on several threads at once, each block with how many times it
/// counts. The fill of a sparse array or of absent chunks comes as one value, unless it is a string.
void forEachStoredBlock(const Array& array, const Box& box, Job& job,
                        const std::function<void(const Block&, int64_t)>& visit);

} // namespace tg
