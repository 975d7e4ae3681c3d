#include "core/io/pictures/resize.h"

#include "core/array/convert.h"
#include "core/base/error.h"

#include <cmath>

namespace tg {
namespace {

enum class Filter { Triangle, Area };

/// The run of old positions that make one new one. No weight is zero, which keeps NaN from spreading.
struct Taps {
    int64_t first = 0;
    std::span<const double> weights;
};

class AxisTaps {
public:
    AxisTaps(int64_t from, int64_t to, Filter filter) {
        const double scale = static_cast<double>(from) / static_cast<double>(to);
        const double reach = filter == Filter::Area ? scale / 2 : std::max(1.0, scale);
        for (int64_t i = 0; i < to; ++i) {
            const double centre = (static_cast<double>(i) + 0.5) * scale;
            const int64_t end = std::min(from, static_cast<int64_t>(centre + reach) + 1);
            int64_t first = std::max<int64_t>(0, static_cast<int64_t>(centre - reach));
            double total = 0;
            for (int64_t old = first; old < end; ++old) {
                const auto edge = static_cast<double>(old);
                const double weight = filter == Filter::Area ? std::min(edge + 1, centre + reach) -
                                                                   std::max(edge, centre - reach)
                                                             : 1 - std::abs(edge + 0.5 - centre) / reach;
                if (weight > 1e-12) {
                    m_weights.push_back(weight);
                    total += weight;
                } else if (total == 0) {
                    ++first;
                }
            }
            for (double& weight : std::span(m_weights).subspan(m_starts.back()))
                weight /= total;
            m_firsts.push_back(first);
            m_starts.push_back(m_weights.size());
        }
    }

    Taps operator[](int64_t i) const {
        return {m_firsts[i], std::span(m_weights).subspan(m_starts[i], m_starts[i + 1] - m_starts[i])};
    }

private:
    std::vector<double> m_weights;
    std::vector<int64_t> m_firsts;
    std::vector<size_t> m_starts{0};
};

template <typename Sum, typename T>
void addRow(std::span<Sum> sums, const T* row, Sum weight, bool byOpacity) {
    if (!byOpacity) {
        // Runs of a fixed length, in a copy that nothing else can point to, are what the compiler vectorises.
        constexpr size_t run = 16;
        size_t i = 0;
        for (std::array<T, run> copy; i + run <= sums.size(); i += run) {
            std::copy_n(row + i, run, copy.data());
            for (size_t k = 0; k < run; ++k)
                sums[i + k] += weight * static_cast<Sum>(copy[k]);
        }
        for (; i < sums.size(); ++i)
            sums[i] += weight * static_cast<Sum>(row[i]);
        return;
    }
    for (size_t i = 0; i < sums.size(); i += 4) {
        const Sum opacity = weight * static_cast<Sum>(row[i + 3]);
        for (size_t channel = 0; channel < 3; ++channel)
            sums[i + channel] += opacity * static_cast<Sum>(row[i + channel]);
        sums[i + 3] += opacity;
    }
}

/// Rows are merged first, as that runs along memory. `rowAt` gives the samples of one.
template <typename Sum> Block resampled(const Shape& from, PictureSize to, Filter filter, auto rowAt) {
    const int64_t channels = from[2];
    const bool byOpacity = filter == Filter::Area && channels == 4;
    const AxisTaps down(from[0], to.height, filter), across(from[1], to.width, filter);
    Block result = Block::allocate(DType::Float32, {to.height, to.width, channels});
    float* out = result.writable<float>().data();
    std::vector<Sum> sums(from[1] * channels);
    for (int64_t y = 0; y < to.height; ++y) {
        std::ranges::fill(sums, 0);
        for (int64_t old = down[y].first; const double weight : down[y].weights)
            addRow(std::span(sums), rowAt(old++), static_cast<Sum>(weight), byOpacity);
        for (int64_t x = 0; x < to.width; ++x, out += channels) {
            const Taps taps = across[x];
            for (int64_t channel = 0; channel < channels; ++channel) {
                double sum = 0;
                for (size_t i = 0; i < taps.weights.size(); ++i)
                    sum += taps.weights[i] * sums[(taps.first + i) * channels + channel];
                out[channel] = static_cast<float>(sum);
            }
            for (int channel = 0; byOpacity && channel < 3; ++channel)
                out[channel] = out[3] > 0 ? out[channel] / out[3] : 0;
        }
    }
    return result;
}

Block resampled(const Block& pixels, PictureSize to, Filter filter) {
    Shape from = pixels.shape;
    from.resize(3, 1);
    if (pixels.count() == 0 || to.height <= 0 || to.width <= 0)
        fail(ErrorKind::Usage, "a picture cannot be resized from or to an empty size");
    const int64_t rowBytes = pixels.data.size() / from[0];
    const auto bytesAt = [&](int64_t y) { return pixels.data.data() + y * rowBytes; };
    if (pixels.dtype == DType::UInt8)
        return resampled<float>(from, to, filter, bytesAt);
    std::vector<double> row(from[1] * from[2]);
    return resampled<double>(from, to, filter, [&](int64_t y) {
        toDoubles(pixels.dtype, bytesAt(y), row);
        return row.data();
    });
}

} // namespace

Block resized(const Block& hwc, PictureSize to) {
    return resampled(hwc, to, Filter::Triangle);
}

Block areaAveraged(const Block& hwc, PictureSize to) {
    return resampled(hwc, to, Filter::Area);
}

} // namespace tg
