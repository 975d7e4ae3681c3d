#pragma once

#include "core/io/pictures/encoded_picture.h"

// Both take (H, W, C) or (H, W) of any real dtype, and give float32 of shape (H, W, C) in the same range.
namespace tg {

/// Bilinear with antialiasing, as in Pillow and torchvision. Each channel is resized by itself.
Block resized(const Block& hwc, PictureSize to);

/// Each pixel is the mean of the area that it covers. Of four channels the last is an opacity, by which the
/// colours are weighted, so that what is not seen tints nothing.
Block areaAveraged(const Block& hwc, PictureSize to);

} // namespace tg
