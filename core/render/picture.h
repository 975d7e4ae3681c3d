#pragma once

#include "core/render/colours/colour_map.h"
#include "core/render/plane.h"

namespace tg {

/// How a user wants values coloured. The range follows the data unless it is locked.
struct ColourChoice {
    ColourMap map = ColourMap::Viridis;
    bool logarithmic = false;
    bool centredOnZero = false;
    std::optional<std::pair<double, double>> lockedRange;
    /// If not, the map gives way to Labels for a mask.
    bool isMapChosen = false;
    /// Never together with `logarithmic`.
    bool symmetricLog = false;
    /// A range that follows the data leaves its outliers out, unless the scale is a log of either kind.
    bool clipsOutliers = false;
    /// The map and `centredOnZero` follow the values: see `suited`.
    bool isAutomatic = false;

    /// Whether `clipsOutliers` has a say.
    bool mayClip() const { return !logarithmic && !symmetricLog && !lockedRange && map != ColourMap::Labels; }
    /// Labels have no scale, so any say in it turns them off.
    bool setsScale() const { return logarithmic || symmetricLog || centredOnZero || lockedRange; }
    bool operator==(const ColourChoice&) const = default;
};

/// `choice` for values with this tally, in a view whose map is `usual` until the user picks another.
/// Labels stay through the empty slices of a mask, and go if the values cannot be labels. An automatic
/// choice turns Blue–red and centred for a signed `range`, and stays so until the values have only one sign.
ColourChoice suited(ColourChoice choice, ColourMap usual, const LabelTally& tally,
                    const ValueRange& range = {});

/// Always a usable scale: `low` is below `high`, and positive on a log scale.
ColourScale scaleFor(const ColourChoice& choice, const ValueRange& range, const LabelSet& labels = {});

/// `scale`, with the extremes of `range` that lie beyond its ends.
ColourScale withOverflow(ColourScale scale, const ValueRange& range);

/// The range that an image of this dtype has by convention, if its values fit in it: 0 to 255
/// for 8 bits, and 0 to 1 for bools and floats.
ValueRange imageRange(DType dtype, ValueRange range);

/// The same beside a scale, where bytes of one channel that would all look black span their own range.
ValueRange shownRange(DType dtype, const PlaneSpec& spec, const ValueRange& range);

/// Whether an image of this dtype may be a photograph. Bools and signed integers are taken for data.
bool suitsPhotographs(DType dtype);

/// `values` holds channel after channel, and gives a pixel for each value of one channel. A single
/// channel goes through the colour map; three are red, green and blue, and a fourth is opacity.
void paintPixels(std::span<const double> values, int64_t channels, const ColourScale& scale, Rgb* pixels);

/// One pixel for each bin, coloured as by `paintPixels`.
Image paintPlane(const Plane& plane, const ColourScale& scale);

} // namespace tg
