#include "core/samples/sample_image.h"

#include "core/array/convert.h"
#include "core/render/picture.h"

#include <QSize>

#include <algorithm>
#include <cmath>

namespace tg {
namespace {

double meanOf(std::span<const double> values) {
    // Dividing first keeps the sum finite.
    const double weight = 1 / static_cast<double>(values.size());
    double mean = 0;
    double infinite = 0;
    for (const double value : values) {
        if (std::isnan(value))
            return value;
        if (std::isinf(value))
            infinite = value;
        mean += value * weight;
    }
    return infinite != 0 ? infinite : mean;
}

/// Chooses among the labels of a pixel so that a small region stays visible, and noise stays mixed.
class LabelVote {
public:
    explicit LabelVote(std::span<const double> sample) {
        for (const double value : sample)
            ++m_areas[slotOf(value)];
    }

    double operator()(std::span<const double> values) {
        for (const double value : values)
            ++m_votes[slotOf(value)];
        const double winner = std::ranges::max(
            values, {}, [&](double value) { return m_votes[slotOf(value)] / m_areas[slotOf(value)]; });
        for (const double value : values)
            m_votes[slotOf(value)] = 0;
        return winner;
    }

private:
    static size_t slotOf(double value) {
        return static_cast<size_t>(value >= 0 && value < labelLimit ? value : labelLimit);
    }

    std::array<double, labelLimit + 1> m_areas{};
    std::array<double, labelLimit + 1> m_votes{};
};

/// Channel after channel, each row after row, with what `pool` makes of the values under each pixel.
std::vector<double> pixelsOf(std::span<const double> values, const ImageLayout& layout, const QSize& size,
                             auto pool) {
    const int64_t height = size.height();
    const int64_t width = size.width();
    std::vector<double> pixels;
    pixels.reserve(height * width * layout.channels);
    std::vector<double> bin;
    for (int64_t line = 0; line < layout.channels * height; ++line) {
        const int64_t channel = line / height;
        const int64_t top = line % height * layout.height / height;
        const int64_t bottom = (line % height + 1) * layout.height / height;
        for (int64_t x = 0; x < width; ++x) {
            if (height == layout.height && width == layout.width) {
                pixels.push_back(values[layout.position(top, x, channel)]);
                continue;
            }
            const int64_t left = x * layout.width / width;
            const int64_t right = (x + 1) * layout.width / width;
            bin.clear();
            for (int64_t row = top; row < bottom; ++row) {
                for (int64_t column = left; column < right; ++column)
                    bin.push_back(values[layout.position(row, column, channel)]);
            }
            pixels.push_back(pool(bin));
        }
    }
    return pixels;
}

} // namespace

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

Image paintSample(const Block& samples, int64_t sample, const ImageLayout& layout, const SampleScale& scale) {
    return paintSample(samples, sample, layout, scale, {INT_MAX, INT_MAX});
}

Image paintSample(const Block& samples, int64_t sample, const ImageLayout& layout, const SampleScale& scale,
                  const QSize& room) {
    std::vector<double> values(layout.values());
    toDoubles(samples.dtype, samples.data.data() + sample * layout.values() * dtypeSize(samples.dtype),
              values);
    QSize size(static_cast<int>(layout.width), static_cast<int>(layout.height));
    if (size.boundedTo(room) != size)
        size = size.scaled(room, Qt::KeepAspectRatio).expandedTo({1, 1});
    Image image(size.width(), size.height(), layout.channels == 4);
    Rgb* pixels = image.pixels().data();
    // A mean of masks has floats, and is no mask.
    if (!scale.labels.isEmpty() && dtypeKind(samples.dtype) != DTypeKind::Float)
        colouriseLabels(pixelsOf(values, layout, size, LabelVote(values)), pixels);
    else
        paintPixels(pixelsOf(values, layout, size, meanOf), layout.channels,
                    {.map = ColourMap::Grey, .low = scale.limits.first, .high = scale.limits.second}, pixels);
    return image;
}

} // namespace tg
