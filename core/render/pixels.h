#pragma once

#include "core/render/colours/colour_map.h"

namespace tg {

/// `values` holds channel after channel, and gives a pixel for each value of one. One channel goes
/// through the colour map; three are red, green and blue, and a fourth is opacity.
void paintPixels(std::span<const double> values, int64_t channels, const ColourScale& scale, Rgb* pixels);

} // namespace tg
