#pragma once

#include "core/array/array.h"
#include "core/formats/pickle/value.h"

namespace tg::pickle {

/// The state dict of a PyTorch optimiser, which knows its parameters only by number.
struct SavedOptimiser {
    const Value* dict;
    /// What the names of its members begin with.
    std::string prefix;
};

bool isOptimiserState(const Value& dict);

/// Gives the header field "parameter" to each array of an optimiser's state whose parameter is certain: the
/// optimiser names it, or the shapes leave it only one place among the other arrays of the checkpoint.
void nameParameters(const std::vector<SavedOptimiser>& optimisers, std::vector<Array>& arrays, Job& job);

} // namespace tg::pickle
