#pragma once

#include "core/array/array.h"

namespace tg {

struct SampleRef {
    size_t split = 0; ///< Its place in the dataset.
    int64_t index = 0;
    auto operator<=>(const SampleRef&) const = default;
};

/// With 128 bits, a billion samples have less than one chance in 10^20 of a false match.
using ImageHash = std::pair<uint64_t, uint64_t>;

struct Fingerprint {
    ImageHash hash;
    SampleRef sample;
    auto operator<=>(const Fingerprint&) const = default;
};

/// A picture that is missing, or cannot be decoded.
struct BrokenSample {
    SampleRef sample;
    std::string path; ///< Empty if it has none.
    Error reason;
};

struct Fingerprints {
    /// Sorted, so that the copies of an image are neighbours.
    std::vector<Fingerprint> prints;
    /// The samples that have one value throughout, in rising order.
    std::vector<SampleRef> blank;
    /// In rising order. They have no fingerprint.
    std::vector<BrokenSample> broken;
    /// For each split, why it could not be read. Such a split has no samples above.
    std::vector<std::optional<Error>> failures;
};

/// Hashes each sample of each split, in one pass. The hash depends on the image, and not on its dtype,
/// on the place of its channels, on axes of length 1, or on whether it is flattened or divided by 255. That
/// of an encoded picture depends on what is seen, and not on its format or on how its file is turned.
Fingerprints fingerprintsOf(const std::vector<ArrayPtr>& splits, Job& job);

} // namespace tg
