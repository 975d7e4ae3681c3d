#pragma once

#include "core/analysis/statistics/statistics.h"
#include "core/source/source.h"

// Each step's figures are kept for as long as that step's source lives, and are shared with every Timeline.
// `stack` has `steps()`, and `array` is one of its arrays.
namespace tg {

/// As `computeStatistics` of the whole array. It reads only the steps that no job has read or is reading,
/// and the one before each.
Statistics stackedStatistics(const Source& stack, const ArrayPtr& array, Job& job);

/// The steps' own arrays of numbers that it would read now. This reads no values.
std::vector<ArrayPtr> stepArraysToRead(const Source& stack, const Array& array, Job& job);

} // namespace tg
