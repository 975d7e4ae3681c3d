#pragma once

#include "core/io/pictures/encoded_picture.h"

// From stored samples to the picture that is seen.
namespace tg {

/// Turns (H, W) or (H, W, C) as EXIF's `orientation` asks.
Block turnedUpright(const Block& pixels, int orientation);

/// Samples in the header's mode as (H, W, C), and grey, RGB or RGBA. They are not turned.
Block inSeenColours(const Block& pixels, const PictureHeader& header);

} // namespace tg
