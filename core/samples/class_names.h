#pragma once

#include "core/samples/dataset.h"

namespace tg {

/// The names in a list beside the split's labels, or in their attributes. Nothing unless it covers `classes`.
std::optional<Categories> listedNames(const Split& split, const std::vector<SampleClass>& classes, Job& job);

/// All that one split of the dataset calls its codes, whether or not a sample has them. None is empty.
Categories classNamesOf(const Split& split, const Dataset& dataset, Job& job);

} // namespace tg
