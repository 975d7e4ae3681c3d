#pragma once

#include "core/analysis/summary/value_summary.h"
#include "core/render/pooling/stack.h"

namespace tg::ui {

/// Runs `read`, which gives the observer every value of the box, and keeps their summary, so that neither the
/// statistics nor the histogram need a pass of their own.
template <typename Read> auto sharingPass(const ArrayPtr& array, const Box& box, const Read& read) {
    if (array->sparse() || hasSummary(array, box))
        return read(ValueObserver());
    Summariser summariser(*array, box);
    auto result = read([&](const Block& block, int64_t times) { summariser.add(block, times); });
    keepSummary(array, box, summariser.finish());
    return result;
}

} // namespace tg::ui
