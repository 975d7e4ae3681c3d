#pragma once

#include "core/analysis/statistics/statistics.h"

namespace tg {

/// The lowest and highest finite value that remain when `percent` of them are cut from each end.
/// They are values of the data, as doubles, so no outlier has a share in them. `statistics` are those of
/// `box`, and count a finite value. It takes a few streaming passes, however the values are spread.
std::pair<double, double> clippedRange(const Array& array, const Box& box, const Statistics& statistics,
                                       double percent, Job& job);

/// The lowest finite value above zero, if there is one. One streaming pass.
std::optional<double> lowestPositive(const Array& array, const Box& box, Job& job);

} // namespace tg
