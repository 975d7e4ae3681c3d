#pragma once

#include "core/io/pictures/encoded_picture.h"
#include "core/io/stores/store.h"

namespace tg {

struct Array;

/// The array `picture`: the file's first picture as it is seen, for the derived arrays of its source.
Array seenPicture(const StoredFile& file, const PictureHeader& header);

} // namespace tg
