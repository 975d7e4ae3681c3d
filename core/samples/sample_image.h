#pragma once

#include "core/render/image.h"
#include "core/samples/sample_scale.h"

class QSize;

namespace tg {

/// How the values of one sample make a picture.
struct ImageLayout {
    int64_t height = 0;
    int64_t width = 0;
    int64_t channels = 1;
    int64_t rowStride = 0;
    int64_t columnStride = 1;
    int64_t channelStride = 0;

    int64_t values() const { return height * width * channels; }
    int64_t position(int64_t row, int64_t column, int64_t channel = 0) const {
        return row * rowStride + column * columnStride + channel * channelStride;
    }
    ImageLayout transposed() const {
        return {width, height, channels, columnStride, rowStride, channelStride};
    }
};

/// For real numbers of shape (N, H, W), (N, H, W, C) or (N, C, H, W) with 1, 3 or 4 channels, or
/// (N, S * S): flattened squares.
std::optional<ImageLayout> imageLayoutOf(const Array& array);

/// The `sample`th of a block of them, with a pixel for each of its own.
Image paintSample(const Block& samples, int64_t sample, const ImageLayout& layout, const SampleScale& scale);

/// The same, shrunk if it does not fit in `room`. A pixel then shows any NaN or Inf among its values,
/// and otherwise their mean or, of a mask, the label that has the largest part of its area there.
Image paintSample(const Block& samples, int64_t sample, const ImageLayout& layout, const SampleScale& scale,
                  const QSize& room);

} // namespace tg
