#include "core/render/montage/montage.h"

#include "core/render/pooling/stack.h"
#include "core/work/job.h"

#include <algorithm>

namespace tg {
namespace {

/// For each of `pixels`, which of `count` values it shows. With no fewer pixels, none is left out.
std::vector<int64_t> nearest(int64_t count, int64_t pixels) {
    std::vector<int64_t> sources(pixels);
    for (int64_t pixel = 0; pixel < pixels; ++pixel)
        sources[pixel] = (2 * pixel + 1) * count / (2 * pixels);
    return sources;
}

std::span<const double> valuesOfTile(const std::vector<double>& values, int64_t tiles, int64_t number) {
    const size_t each = values.size() / tiles;
    return std::span(values).subspan(number * each, each);
}

} // namespace

MontageSpec MontageSpec::part(const Range& positions) const {
    MontageSpec result = *this;
    if (tileAxis != noAxis)
        result.plane.box[tileAxis] = indices().part(positions.start, positions.count);
    return result;
}

ValueRange MontageTiles::rangeOf(int64_t number) const {
    ValueRange range{.isNanMissing = stack.range.isNanMissing};
    for (const auto* values : {&stack.values, &stack.lows, &stack.highs})
        range.include(valuesOfTile(*values, positions.count, number));
    return range;
}

MontageTiles readTiles(const Array& array, const MontageSpec& spec, const Range& positions, Resolution most,
                       bool isPreview, Job& job, const ValueObserver& observe) {
    PlaneSpec plane = spec.part(positions).plane;
    plane.isPhotograph =
        array.dtype == DType::UInt8 || (plane.channelAxis != noAxis && suitsPhotographs(array.dtype));
    const CellRect cells = plane.allCells();
    return {positions, isPreview ? sampleStack(array, plane, spec.tileAxis, cells, most, job)
                                 : completeStack(array, plane, spec.tileAxis, cells, most, job, observe)};
}

ColourScale montageScale(const ColourChoice& choice, DType dtype, const ValueRange& range, bool isShared) {
    return scaleFor(choice, isShared || dtype == DType::Bool ? imageRange(dtype, range) : range);
}

Image paintTiles(const MontageTiles& tiles, const MontageLayout& layout,
                 const std::function<ColourScale(int64_t)>& scaleOf, Job& job) {
    const Plane& stack = tiles.stack;
    const int64_t count = tiles.positions.count;
    Image image(layout.width(), divideUp(count, layout.columns) * layout.rowPitch(), true);
    std::ranges::fill(image.pixels(), 0);
    const std::vector<int64_t> rows = nearest(stack.height(), layout.tile.height);
    const std::vector<int64_t> columns = nearest(stack.width(), layout.tile.width);
    std::vector<Rgb> colours(stack.height() * stack.width());
    std::optional<ColourMap> map;
    std::vector<double> values;
    for (int64_t number = 0; number < count; ++number) {
        job.checkCancelled();
        const ColourScale scale = scaleOf(number);
        if (std::exchange(map, scale.map) != scale.map)
            values = stack.valuesFor(scale.map);
        paintPixels(valuesOfTile(values, count, number), tiles.channels(), scale, colours.data());
        int64_t y = layout.topOf(number);
        for (const int64_t row : rows) {
            const Rgb* from = &colours[row * stack.width()];
            std::ranges::transform(columns, &image.pixel(layout.leftOf(number), y++),
                                   [from](int64_t column) { return from[column]; });
        }
    }
    return image;
}

} // namespace tg
