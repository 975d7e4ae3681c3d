#pragma once

#include "core/samples/pairing.h"
#include "ui/state/array_ref.h"

namespace tg::ui {

/// What stays the same when a source's images are reloaded: name, dtype and the shape of a sample.
using ImagesKey = std::tuple<std::string, DType, Shape>;
ImagesKey keyOf(const Array& images);

/// A LabelChoice with its source at hand.
struct ChosenLabels {
    Result<SourcePtr> source;
    std::optional<std::string> array;
    /// If set, it is that array, in the order of the samples.
    ArrayPtr atHand;
};

/// Labels that have gone are unreadable, and not replaced by a guess.
ArrayPtr labelsOf(const ChosenLabels& chosen, Job& job);

/// The dataset around the array on show, as a request that a worker can carry out.
struct PairRequest {
    ArrayRef shown;
    /// The user's choices in place of the guesses.
    std::map<ImagesKey, ChosenLabels> labels;

    struct Found {
        std::vector<SamplePair> pairs;
        size_t current = 0; ///< The pair to which the array on show belongs.
    };
    Found find(Job& job) const;
};

} // namespace tg::ui
