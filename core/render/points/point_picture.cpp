#include "core/render/points/point_picture.h"

#include "core/array/axis_cuts.h"
#include "core/work/job.h"

#include <algorithm>
#include <array>
#include <cmath>

namespace tg {

struct PointStack {
    std::shared_ptr<const PointCloud> cloud;
    std::shared_ptr<const std::vector<Rgb>> colours;
    std::shared_ptr<const PointMarks> marks;
    Rgb plain = 0;
    /// Each has its point's key above its colour.
    std::vector<uint64_t> entries;
};

namespace {

// A pixel shows the greatest key that covers it. From the top, a key has a layer, the point's rank, and a bit
// for a cross. So the picture does not depend on the order of drawing.
enum Layer : uint32_t { Empty, Faint, Usual, Ring, Chosen };
constexpr int layerShift = 25;
constexpr int entryLayerShift = 32 + layerShift;
constexpr uint32_t rankMask = PointCloud::mostPoints - 1;

constexpr uint32_t firstFactor = 0x9e3779b1;
constexpr uint32_t secondFactor = 0x85ebca6b;

/// Of an odd number, modulo 2^32, by Newton's method.
constexpr uint32_t inverseOf(uint32_t odd) {
    uint32_t inverse = odd;
    for (int step = 0; step < 4; ++step)
        inverse *= 2 - odd * inverse;
    return inverse;
}

/// A shuffle of all indices, which the same call undoes with the factors inverted and swapped.
constexpr uint32_t shuffled(uint32_t value, uint32_t first, uint32_t second) {
    value = value * first & rankMask;
    return (value ^ value >> 12) * second & rankMask;
}

constexpr uint32_t keyOfPoint(int32_t index, uint8_t mark) {
    constexpr std::array<uint32_t, 8> byMark{
        Faint << layerShift, Usual << layerShift,  Faint << layerShift, Usual << layerShift | 1,
        Faint << layerShift, Chosen << layerShift, Faint << layerShift, Chosen << layerShift | 1};
    return byMark[mark] | shuffled(index, firstFactor, secondFactor) << 1;
}

constexpr int32_t pointOfKey(uint32_t key) {
    constexpr uint32_t first = inverseOf(secondFactor);
    constexpr uint32_t second = inverseOf(firstFactor);
    return static_cast<int32_t>(shuffled(key >> 1 & rankMask, first, second));
}
static_assert(pointOfKey(keyOfPoint(4'999'999, 7)) == 4'999'999);

std::shared_ptr<const PointStack> stackOf(const PointRequest& request, Job& job) {
    const PointStack* earlier = request.stack.get();
    if (earlier && earlier->cloud == request.cloud && earlier->colours == request.colours &&
        earlier->marks == request.marks && earlier->plain == request.plain)
        return request.stack;
    const std::span<const int32_t> indices = request.cloud->indices();
    const std::span<const Rgb> colours = *request.colours;
    const std::span<const uint8_t> marks = *request.marks;
    std::vector<uint64_t> entries(indices.size());
    const AxisCuts runs = AxisCuts::every(65'536, std::ssize(indices));
    job.forEach(indices.empty() ? 0 : runs.parts(), [&](int64_t run) {
        for (int64_t i = runs.begin(run), end = runs.end(run); i < end; ++i)
            entries[i] = uint64_t{keyOfPoint(indices[i], marks[indices[i]])} << 32 |
                         (colours.empty() ? request.plain : colours[indices[i]]);
    });
    return std::make_shared<const PointStack>(
        PointStack{request.cloud, request.colours, request.marks, request.plain, std::move(entries)});
}

/// `share` is that of `over`, in 256ths.
inline Rgb blended(Rgb under, Rgb over, uint32_t share) {
    const auto channels = [&](uint32_t mask) {
        return ((under & mask) * (256 - share) + (over & mask) * share) >> 8 & mask;
    };
    return 0xff000000 | channels(0xff00ff) | channels(0xff00);
}

/// The pixels of a shape, as offsets from its centre in rows that are `stride` apart.
std::vector<int> stampOf(int side, int stride, const std::function<bool(double, double)>& covers) {
    std::vector<int> offsets;
    for (int y = 0; y < side; ++y) {
        for (int x = 0; x < side; ++x) {
            if (covers(x + 0.5 - side / 2.0, y + 0.5 - side / 2.0))
                offsets.push_back((y - side / 2) * stride + x - side / 2);
        }
    }
    return offsets;
}

/// Paints a band of rows at a time. It first finds the uppermost point whose centre is in each pixel, and
/// only then gives those their shapes, so a crowd costs no more than the pixels that it covers.
class BandPainter {
public:
    BandPainter(const PointRequest& request, const PointStack& stack, std::span<const uint8_t> inLasso)
        : m_request(request), m_entries(stack.entries), m_inLasso(inLasso),
          m_margin(request.dot / 2 + request.ring + 1), m_stride(request.width + 4 * m_margin) {
        const auto discOf = [&](int side) {
            return stampOf(side, m_stride,
                           [&](double x, double y) { return 4 * (x * x + y * y) <= side * side; });
        };
        m_dot = discOf(request.dot);
        m_ring = discOf(request.dot + 2 * request.ring);
        m_cross = stampOf(request.dot + 2 * request.ring, m_stride, [&](double x, double y) {
            return std::abs(std::abs(x) - std::abs(y)) < request.ring;
        });
    }

    void paint(int top, int rows, PointPicture& picture) const {
        const std::vector<uint64_t> entries = stamped(centresAround(top, rows));
        for (int64_t row = 0; row < rows; ++row) {
            const uint64_t* own = entries.data() + (row + 2L * m_margin) * m_stride + 2L * m_margin;
            std::transform(own, own + m_request.width, picture.keys.data() + (top + row) * m_request.width,
                           [](uint64_t entry) { return static_cast<uint32_t>(entry >> 32); });
            colourRow(own, &picture.image.pixel(0, top + row));
        }
    }

private:
    /// With one margin for the centres whose shapes reach into the band, and another for those shapes.
    std::vector<uint64_t> centresAround(int top, int rows) const {
        std::vector<uint64_t> centres(static_cast<size_t>(rows + 4 * m_margin) * m_stride);
        // A dot of even size is centred on a corner between pixels.
        const double shift = (m_request.dot % 2 == 0 ? 0.5 : 0) + 2 * m_margin;
        const double scale = m_request.view.scale;
        const PlanePoint origin{m_request.view.origin.x + shift, m_request.view.origin.y + shift};
        const std::span<const float> xs = m_request.cloud->xs();
        const std::span<const float> ys = m_request.cloud->ys();
        const auto firstAbove = [&](int row) {
            return std::ranges::partition_point(ys, [&](float y) { return origin.y - y * scale >= row; }) -
                   ys.begin();
        };
        const uint64_t* entries = m_entries.data();
        const uint8_t* inLasso = m_inLasso.empty() ? nullptr : m_inLasso.data();
        // What a lasso adds to an entry, by whether it is inside and by its layer.
        constexpr uint64_t lift = uint64_t{Chosen - Usual} << entryLayerShift;
        std::array<std::array<uint64_t, Chosen + 1>, 2> lifts{};
        lifts[1][Usual] = lift;
        lifts[0][Chosen] = m_request.lassoAdds ? 0 : -lift;
        const double left = m_margin;
        const double right = m_stride - m_margin;
        const int64_t stride = m_stride;
        const int64_t end = firstAbove(top + m_margin);
        for (int64_t i = firstAbove(top + rows + 3 * m_margin); i < end; ++i) {
            const double x = origin.x + xs[i] * scale;
            if (x < left || x >= right)
                continue;
            const int64_t row = static_cast<int64_t>(origin.y - ys[i] * scale) - top;
            const uint64_t entry =
                entries[i] + (inLasso ? lifts[inLasso[i]][entries[i] >> entryLayerShift] : 0);
            uint64_t& centre = centres[row * stride + static_cast<int64_t>(x)];
            centre = std::max(centre, entry);
        }
        return centres;
    }

    std::vector<uint64_t> stamped(const std::vector<uint64_t>& centres) const {
        std::vector<uint64_t> entries(centres.size());
        for (size_t place = 0; place < centres.size(); ++place) {
            const uint64_t entry = centres[place];
            if (entry == 0)
                continue;
            const auto stamp = [at = entries.data() + place](const std::vector<int>& offsets,
                                                             uint64_t value) {
                for (const int offset : offsets)
                    at[offset] = std::max(at[offset], value);
            };
            stamp((entry >> 32 & 1) != 0 ? m_cross : m_dot, entry);
            if (entry >> entryLayerShift == Chosen)
                stamp(m_ring, entry - (uint64_t{Chosen - Ring} << entryLayerShift));
        }
        return entries;
    }

    void colourRow(const uint64_t* entries, Rgb* out) const {
        const Rgb background = m_request.background;
        const Rgb ink = m_request.ink;
        const std::array<Rgb, 5> byLayer{background, faintColour(background, ink), ink, ink, background};
        const uint32_t usualShare = m_request.fadesOthers ? 112 : 256;
        for (int x = 0, width = m_request.width; x < width; ++x) {
            const uint64_t layer = entries[x] >> entryLayerShift;
            const bool isDot = (layer == Usual || layer == Chosen) && (entries[x] >> 32 & 1) == 0;
            const Rgb colour = isDot ? static_cast<Rgb>(entries[x]) : byLayer[layer];
            out[x] = layer == Usual ? blended(background, colour, usualShare) : colour;
        }
    }

    const PointRequest& m_request;
    std::span<const uint64_t> m_entries;
    std::span<const uint8_t> m_inLasso;
    int m_margin;
    int m_stride;
    std::vector<int> m_dot;
    std::vector<int> m_ring;
    std::vector<int> m_cross;
};

std::vector<int32_t> shownInSight(const PointRequest& request) {
    const PointCloud& cloud = *request.cloud;
    const PlanePoint low = request.view.placeAt({0, static_cast<double>(request.height)});
    const PlanePoint high = request.view.placeAt({static_cast<double>(request.width), 0});
    std::vector<uint32_t> keys;
    for (int64_t i = std::ranges::lower_bound(cloud.ys(), low.y) - cloud.ys().begin();
         i < cloud.placed() && cloud.ys()[i] <= high.y; ++i) {
        if (cloud.xs()[i] < low.x || cloud.xs()[i] > high.x)
            continue;
        const int32_t index = cloud.indices()[i];
        if (const uint8_t mark = (*request.marks)[index]; (mark & PointMark::shown) != 0)
            // Without its selection, so that a click does not change which have room for a thumbnail.
            keys.push_back(keyOfPoint(index, PointMark::shown));
        if (std::ssize(keys) > request.mostListed)
            return {};
    }
    std::ranges::sort(keys, std::greater());
    std::vector<int32_t> listed(keys.size());
    std::ranges::transform(keys, listed.begin(), pointOfKey);
    return listed;
}

} // namespace

Rgb faintColour(Rgb background, Rgb ink) {
    return blended(background, ink, 32);
}

PointPicture paintPoints(const PointRequest& request, Job& job) {
    PointPicture picture{Image(request.width, request.height, false),
                         std::vector<uint32_t>(static_cast<size_t>(request.width) * request.height)};
    const std::vector<uint8_t> inLasso =
        request.lasso.empty() ? std::vector<uint8_t>() : request.cloud->insideOf(request.lasso, job);
    picture.stack = stackOf(request, job);
    const BandPainter painter(request, *picture.stack, inLasso);
    const AxisCuts bands = AxisCuts::every(48L * request.ring, request.height);
    job.forEach(bands.parts(), [&](int64_t band) {
        painter.paint(static_cast<int>(bands.begin(band)),
                      static_cast<int>(bands.end(band) - bands.begin(band)), picture);
    });
    if (request.mostListed > 0)
        picture.listed = shownInSight(request);
    return picture;
}

std::optional<int32_t> PointPicture::pointNear(int x, int y, int reach) const {
    std::optional<int32_t> nearest;
    int64_t least = int64_t{reach} * reach + 1;
    for (int64_t row = std::max(y - reach, 0); row <= y + reach && row < image.height(); ++row) {
        for (int64_t column = std::max(x - reach, 0); column <= x + reach && column < image.width();
             ++column) {
            const uint32_t key = keys[row * image.width() + column];
            const int64_t square = (row - y) * (row - y) + (column - x) * (column - x);
            if (key >> layerShift > Faint && square < least) {
                least = square;
                nearest = pointOfKey(key);
            }
        }
    }
    return nearest;
}

} // namespace tg
