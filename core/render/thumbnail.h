#pragma once

#include "core/io/pictures/encoded_picture.h"
#include "core/render/image.h"

namespace tg {

/// An encoded picture as it is seen, shrunk if it does not fit in `room`. Samples of 8 bits are shown as they
/// are, and wider ones from the picture's least to its greatest.
Image thumbnailOf(const Bytes& file, PictureSize room, Job& job);

} // namespace tg
