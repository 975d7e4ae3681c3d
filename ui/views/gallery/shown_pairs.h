#pragma once

#include "core/datasets/pairing.h"
#include "ui/shown.h"

namespace tg::ui {

/// The dataset around the array on show, as a request that a worker can carry out.
struct PairRequest {
    Shown shown;
    /// The user's choice in place of the guess. Null means no labels.
    std::optional<ArrayPtr> labels;

    struct Found {
        std::vector<SamplePair> pairs;
        size_t current = 0; ///< The pair to which the array on show belongs.
    };
    Found find(Job& job) const;
};

} // namespace tg::ui
