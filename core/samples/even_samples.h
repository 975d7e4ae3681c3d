#pragma once

#include "core/io/pictures/encoded_picture.h"
#include "core/samples/coverage.h"

// Brings samples to one shape, which batches need.
namespace tg {

/// Reads "224", which is a square, or a height and a width as in "480x640". Throws Usage.
PictureSize parsePictureSize(const std::string& text);

/// A split whose images are an ordinary array.
struct EvenSamples {
    /// It has that one split.
    Dataset dataset;
    /// The pairs of the split and of its training split, with such images.
    std::vector<SamplePair> pairs;
    /// The pictures that are missing or broken, and so are not among the samples.
    std::vector<LeftOut> leftOut;
};

/// Loads one of `pairs`. Labels that are strings are numbered as over all of them, so that a class has the
/// same target in every split.
///
/// Encoded pictures are turned upright and lose their alpha. They have the shape (N, H, W, 3), or (N, H, W)
/// if all those of the split and of its training split are grey. Without `size`, they must be of one size.
EvenSamples evenSamples(const SamplePair& pair, const std::vector<SamplePair>& pairs,
                        std::optional<PictureSize> size, Job& job);

/// The pair whose statistics normalise `own`, which may be itself.
const SamplePair& trainingPairFor(const SamplePair& own, const std::vector<SamplePair>& pairs);

} // namespace tg
