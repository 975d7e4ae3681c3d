#include "core/render/thumbnail.h"

#include "core/array/convert.h"
#include "core/io/pictures/resize.h"

#include <cmath>

namespace tg {
namespace {

PictureSize thumbnailSize(PictureSize size, PictureSize room) {
    const double scale = std::min({1.0, static_cast<double>(room.height) / static_cast<double>(size.height),
                                   static_cast<double>(room.width) / static_cast<double>(size.width)});
    const auto scaled = [&](int64_t side) {
        return std::max<int64_t>(1, std::llround(static_cast<double>(side) * scale));
    };
    return {scaled(size.height), scaled(size.width)};
}

/// Stretches samples over the values of a byte.
struct ByteScale {
    double least = 0;
    double greatest = 255;

    uint8_t operator()(float sample) const {
        const double level = (sample - least) * (255 / (greatest - least));
        return level > 0 ? static_cast<uint8_t>(std::lrint(std::min(level, 255.0))) : 0;
    }
};

double fullOpacityOf(DType dtype) {
    return dtypeKind(dtype) == DTypeKind::Float ? 1 : std::exp2(8 * dtypeSize(dtype)) - 1;
}

ByteScale colourScaleOf(const Block& pixels) {
    if (pixels.dtype == DType::UInt8)
        return {};
    ByteScale scale{INFINITY, -INFINITY};
    std::vector<double> row(pixels.shape[1] * pixels.shape[2]);
    const bool hasAlpha = pixels.shape[2] == 4;
    for (int64_t y = 0; y < pixels.shape[0]; ++y) {
        toDoubles(pixels.dtype, pixels.data.data() + y * std::ssize(row) * dtypeSize(pixels.dtype), row);
        for (size_t i = 0; i < row.size(); ++i) {
            if (std::isfinite(row[i]) && !(hasAlpha && i % 4 == 3))
                scale = {std::min(scale.least, row[i]), std::max(scale.greatest, row[i])};
        }
    }
    // A picture of one value has no range, so it keeps its place between black and white.
    return scale.least < scale.greatest ? scale : ByteScale{0, fullOpacityOf(pixels.dtype)};
}

template <typename T> Image imageOfSamples(const Block& pixels, auto colour, auto opacity) {
    const int64_t channels = pixels.shape[2];
    Image image(pixels.shape[1], pixels.shape[0], channels == 4);
    const T* in = pixels.values<T>().data();
    for (Rgb& pixel : image.pixels()) {
        const uint8_t first = colour(in[0]);
        pixel = channels == 1
                    ? rgbOf(first, first, first)
                    : rgbOf(first, colour(in[1]), colour(in[2]), channels == 4 ? opacity(in[3]) : 255);
        in += channels;
    }
    return image;
}

} // namespace

Image thumbnailOf(const Bytes& file, PictureSize room, Job& job) {
    const Block pixels = decodeUpright(file, job, room);
    const PictureSize decoded{pixels.shape[0], pixels.shape[1]}, size = thumbnailSize(decoded, room);
    if (pixels.dtype == DType::UInt8 && size == decoded)
        return imageOfSamples<uint8_t>(pixels, std::identity(), std::identity());
    return imageOfSamples<float>(areaAveraged(pixels, size), colourScaleOf(pixels),
                                 ByteScale{0, fullOpacityOf(pixels.dtype)});
}

} // namespace tg
