#pragma once

#include "core/render/colour_map.h"
#include "core/render/plane.h"

class QImage;

namespace tg {

/// How a user wants values coloured. The range follows the data unless it is locked.
struct ColourChoice {
    ColourMap map = ColourMap::Viridis;
    bool logarithmic = false;
    bool centredOnZero = false;
    std::optional<std::pair<double, double>> lockedRange;
    bool operator==(const ColourChoice&) const = default;
};

/// Always a usable scale: `low` is below `high`, and positive on a log scale.
ColourScale scaleFor(const ColourChoice& choice, const ValueRange& range);

/// The range that an image of this dtype has by convention, if its values fit in it: 0 to 255
/// for 8 bits, and 0 to 1 for bools and floats.
ValueRange imageRange(DType dtype, ValueRange range);

/// One pixel for each value. One channel goes through the colour map; three are red, green and
/// blue, and a fourth is opacity.
QImage paintPlane(const Plane& plane, const ColourScale& scale);

} // namespace tg
