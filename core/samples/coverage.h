#pragma once

#include "core/samples/dataset.h"

namespace tg {

/// Data that an answer about a dataset does not cover.
struct LeftOut {
    std::optional<std::string> array;
    Error reason;

    /// The reason, which names the array if there is one.
    Error placed() const;
};

/// What `pairs` lack because their source is damaged or not wholly understood.
std::vector<LeftOut> lossesOf(const Source& source, const std::vector<SamplePair>& pairs, Job& job);

/// The arrays of `source` that may hold images too, but are in none of `pairs`.
std::vector<LeftOut> unpairedImages(const Source& source, const std::vector<SamplePair>& pairs, Job& job);

/// As `loadDataset`, but it does without the images and labels that cannot be used, and adds them to
/// `leftOut`. It throws only if no split remains.
Dataset loadUsable(const std::vector<SamplePair>& pairs, std::vector<LeftOut>& leftOut, Job& job);

} // namespace tg
