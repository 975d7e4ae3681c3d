#include "core/datasets/sample_image.h"

#include "core/render/picture.h"

#include <QImage>

namespace tg {

std::optional<ImageLayout> imageLayoutOf(const Array& array) {
    // Samples are read whole. Anything larger is better seen in a view that reads only a part.
    constexpr int64_t mostValues = int64_t{1} << 24;
    constexpr int64_t smallestSquare = 8;
    if (array.problem() || array.dtype == DType::String || dtypeKind(array.dtype) == DTypeKind::Complex)
        return std::nullopt;
    const Shape& shape = array.shape;
    const auto isChannels = [](int64_t length) { return length == 1 || length == 3 || length == 4; };
    ImageLayout layout;
    if (shape.size() == 2) {
        const int64_t side = std::llround(std::sqrt(std::min(shape[1], mostValues)));
        if (side >= smallestSquare && side * side == shape[1])
            layout = {side, side, 1, side};
    } else if (shape.size() == 3) {
        layout = {shape[1], shape[2], 1, shape[2]};
    } else if (shape.size() == 4 && isChannels(shape[3])) {
        layout = {shape[1], shape[2], shape[3], shape[2] * shape[3], shape[3], 1};
    } else if (shape.size() == 4 && isChannels(shape[1])) {
        layout = {shape[2], shape[3], shape[1], shape[3], 1, shape[2] * shape[3]};
    }
    return layout.values() > 0 && layout.values() <= mostValues ? std::optional(layout) : std::nullopt;
}

QImage paintSample(const Block& samples, int64_t sample, const ImageLayout& layout, int64_t longestSide) {
    std::vector<double> values(layout.values());
    toDoubles(samples.dtype, samples.data.data() + sample * layout.values() * dtypeSize(samples.dtype),
              values);
    const int64_t step = divideUp(std::max(layout.height, layout.width), longestSide);
    Plane plane{{0, 0, layout.height, layout.width}, step, step, layout.channels};
    plane.values.reserve(plane.height() * plane.width() * plane.channels);
    for (int64_t channel = 0; channel < layout.channels; ++channel) {
        for (int64_t row = 0; row < layout.height; row += step) {
            for (int64_t column = 0; column < layout.width; column += step)
                plane.values.push_back(values[layout.position(row, column, channel)]);
        }
    }
    if (samples.dtype != DType::UInt8)
        plane.range.include(values);
    // A blank sample is black, as it is in uint8, and not the middle of an empty range.
    if (plane.range.low == 0 && plane.range.high == 0)
        plane.range.high = 1;
    return paintPlane(plane, scaleFor({.map = ColourMap::Grey}, imageRange(samples.dtype, plane.range)));
}

} // namespace tg
