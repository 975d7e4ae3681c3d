#include "core/render/montage/montage.h"

#include "core/engine/computed_layout.h"
#include "core/engine/slicer.h"
#include "core/render/plane.h"
#include "core/render/pooling/stack.h"
#include "core/work/runtime.h"

#include "core/render/masking.h"
#include "core/render/named_axes.h"
#include <algorithm>

namespace tg {
namespace {

constexpr int64_t longestSide = 1'000'000;
/// Four channels as read and as doubles, and two copies of the colours.
constexpr int64_t workingBytesPerPixel = 80;

MontageSpec specOf(Slice slice, const std::vector<AxisKind>& kinds, const MontageOptions& options) {
    const Shape shape = slice.shape();
    std::vector<int> kept;
    for (int axis = 0; axis <= std::ssize(slice.box); ++axis) {
        kept.insert(kept.end(), std::ranges::count(slice.newAxes, axis), noAxis);
        if (axis < std::ssize(slice.box) && !slice.dropped[axis])
            kept.push_back(axis);
    }
    const auto take = [&](int64_t wanted) {
        if (wanted < -std::ssize(kept) || wanted >= std::ssize(kept))
            fail(ErrorKind::Usage, "the shape {} has no axis {}", formatShape(shape), wanted);
        const int axis = kept[wanted < 0 ? wanted + std::ssize(kept) : wanted];
        if (axis != noAxis)
            slice.dropped[axis] = true;
        return axis;
    };
    const int tileAxis = take(options.tileAxis);
    const int channelAxis = options.channelAxis ? take(*options.channelAxis) : noAxis;
    if (options.channelAxis && (channelAxis == noAxis || channelAxis == tileAxis ||
                                (slice.box[channelAxis].count != 3 && slice.box[channelAxis].count != 4)))
        fail(ErrorKind::Usage, "the channels need an axis of their own, of length 3 or 4, in the shape {}",
             formatShape(shape));
    // With no axis of length 1 in the way, (N, 1, H, W, 3) is in colour too.
    for (size_t axis = 0; axis < slice.box.size() && std::ranges::count(slice.dropped, false) > 3; ++axis)
        slice.dropped[axis] = slice.dropped[axis] || slice.box[axis].count == 1;
    PlaneSpec plane = guessPlane(slice, !options.channelAxis, kinds);
    // In (64, 64, 3, 3), the threes are no colours.
    if (options.channelAxis || std::min(plane.allCells().rows, plane.allCells().columns) <= 4) {
        plane = guessPlane(slice, false, kinds);
        plane.channelAxis = channelAxis;
    }
    const CellRect cells = plane.allCells();
    const int64_t count = elementCount(shape);
    if (count == 0)
        fail(ErrorKind::Usage, "the shape {} has no values to tile", formatShape(shape));
    if (plane.along(tileAxis).count * plane.along(plane.channelAxis).count * cells.rows * cells.columns !=
        count)
        fail(ErrorKind::Usage,
             "each tile is one plane, but the shape is {}; choose a slice, or name the axis of the channels",
             formatShape(shape));
    return {plane, tileAxis};
}

MontageLayout layoutOf(const MontageSpec& spec, const MontageOptions& options) {
    if (options.magnification < 1 || options.columns.value_or(1) < 1)
        fail(ErrorKind::Usage, "a montage needs at least one column, and one pixel for a cell");
    const CellRect cells = spec.plane.allCells();
    MontageLayout layout{.tiles = spec.indices().count, .gap = divideUp(options.magnification, 2)};
    layout.tile = {checkedMultiply(cells.columns, options.magnification),
                   checkedMultiply(cells.rows, options.magnification)};
    const auto square =
        std::ceil(std::sqrt(static_cast<double>(layout.tiles) * static_cast<double>(cells.rows) /
                            static_cast<double>(cells.columns)));
    layout.columns = std::min(layout.tiles, options.columns.value_or(static_cast<int64_t>(square)));
    if (std::max({layout.tile.width, layout.tile.height, layout.columns, layout.rows()}) > longestSide ||
        std::max(layout.width(), layout.height()) > longestSide)
        fail(ErrorKind::OverLimit, "the montage is over the limit of 1,000,000 pixels a side");
    return layout;
}

/// Paints the picture in bands, each of some rows of cells in one row of tiles.
struct Painter {
    ArrayPtr array;
    MontageSpec spec;
    MontageLayout layout;
    int64_t magnification;
    std::vector<ColourScale> scales; ///< One for all the tiles, or one for each.

    void findScales(bool isShared, Job& job) {
        constexpr int64_t batch = 16'384;
        const auto scaleOf = [&](const ValueRange& range) {
            return montageScale({.map = ColourMap::Grey}, array->dtype, range, isShared);
        };
        ValueRange all{.isNanMissing = masksWithNan(*array)};
        LabelTally tally;
        for (int64_t first = 0; first < layout.tiles; first += batch) {
            const MontageTiles tiles = readTiles(
                *array, spec, {first, 1, std::min(batch, layout.tiles - first)}, {1, 1}, false, job);
            all.include(std::array{tiles.stack.range.low, tiles.stack.range.high});
            tally.merge(tiles.stack.tally);
            for (int64_t number = 0; number < tiles.positions.count && !isShared; ++number)
                scales.push_back(scaleOf(tiles.rangeOf(number)));
        }
        if (isShared)
            scales = {tally.areLabels() ? ColourScale{ColourMap::Labels} : scaleOf(all)};
    }

    Block paintBand(int64_t top, int64_t bottom, Job& job) const {
        const int64_t inside = top % layout.rowPitch();
        const int64_t rows = std::min(bottom - top, layout.tile.height - inside) / magnification;
        const CellRect cells{inside / magnification, 0, rows, spec.plane.allCells().columns};
        MontageSpec band = spec;
        band.plane.box = spec.plane.boxOf(cells);
        MontageLayout bandLayout = layout;
        bandLayout.tile.height = rows * magnification;
        const MontageTiles tiles =
            readTiles(*array, band, layout.tilesBetween(top, top + 1), bandLayout.tile, false, job);
        const auto scaleOf = [&](int64_t number) {
            return scales[(tiles.positions.start + number) % scales.size()];
        };
        const Image image = paintTiles(tiles, bandLayout, scaleOf, job);
        Block pixels = Block::allocate(DType::UInt8, {bottom - top, layout.width(), 4});
        uint8_t* out = pixels.data.writable().data();
        for (const Rgb colour : image.pixels().first((bottom - top) * layout.width())) {
            *out++ = redOf(colour);
            *out++ = greenOf(colour);
            *out++ = blueOf(colour);
            *out++ = alphaOf(colour);
        }
        return pixels;
    }
};

} // namespace

ArrayPtr montagePicture(const ArrayPtr& array, const Slice& slice, const MontageOptions& options, Job& job) {
    if (array->dtype == DType::String)
        fail(ErrorKind::Unsupported, "a montage cannot show strings");
    MontageSpec spec = specOf(slice, axisKindsOf(*array), options);
    spec.plane = upright(*array, spec.plane, job);
    const MontageLayout layout = layoutOf(spec, options);
    const Shape shape{layout.height(), layout.width(), 4};
    job.expect(checkedAdd(elementCount(slice.shape()), elementCount(shape)));
    const auto painter = std::make_shared<Painter>(Painter{array, spec, layout, options.magnification});
    painter->findScales(!options.isRangePerTile, job);
    verifyAfterReading(*array, slice.box, job);

    const int64_t rowBytes = layout.width() * workingBytesPerPixel;
    const int64_t bandHeight =
        options.magnification *
        std::max<int64_t>(1, job.runtime().tileBudget() / rowBytes / options.magnification);
    std::vector<int64_t> bounds;
    for (int64_t row = 0; row < layout.rows(); ++row) {
        for (int64_t inside = 0; inside < layout.tile.height; inside += bandHeight)
            bounds.push_back(row * layout.rowPitch() + inside);
    }
    bounds.push_back(layout.height());
    const auto paint = [painter](const Box& band, Job& reader) {
        return painter->paintBand(band[0].start, band[0].start + band[0].count, reader);
    };
    Chunked bands =
        computedLayout({AxisCuts::at(bounds), AxisCuts::every(shape[1], shape[1]), AxisCuts::every(4, 4)},
                       {{}, divideUp(workingBytesPerPixel, 4), paint});
    return std::make_shared<const Array>(
        Array{.name = array->name, .dtype = DType::UInt8, .shape = shape, .layout = std::move(bands)});
}

} // namespace tg
