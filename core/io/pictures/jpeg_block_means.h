#pragma once

#include "core/array/block.h"

struct jpeg_decompress_struct;

namespace tg {
class Job;
}

namespace tg::pictures {

/// A JPEG at an eighth of its size: the mean of each block. libjpeg decodes all 64 coefficients of a block to
/// get its first, whereas this steps over the others, several at a time.
/// `state` has read the header. Gives nothing for any but a sound baseline picture in grey or YCbCr.
std::optional<Block> jpegBlockMeans(const jpeg_decompress_struct& state, Job& job);

} // namespace tg::pictures
