#include "core/engine/region.h"

#include "core/io/bytes/byte_source.h"

#include <algorithm>
#include <numeric>

namespace tg {
namespace {

/// Stays in the processor's cache between reading and use.
constexpr int64_t plainTile = 256 * KiB;
/// Several chunks, so that threads seldom wait for each other at the edges.
constexpr int64_t chunkyTile = 8 * MiB;
/// Worth a round trip, and small enough that a modest array has several requests in flight.
constexpr int64_t remoteTile = 2 * MiB;
/// A larger array has longer requests instead, up to what its source allows.
constexpr int64_t remoteTilesAtOnce = 8;

/// Joins parts up to `size`, and splits those that exceed it.
AxisCuts regrouped(const AxisCuts& cuts, int64_t length, int64_t size) {
    if (cuts.parts() == 1 || cuts.longest() == 1)
        return AxisCuts::every(size, length);
    std::vector<int64_t> bounds{0};
    while (bounds.back() < length) {
        const int64_t limit = bounds.back() + std::min(size, length - bounds.back());
        const int64_t aligned = limit == length ? length : cuts.begin(cuts.partOf(limit));
        bounds.push_back(aligned > bounds.back() ? aligned : limit);
    }
    return AxisCuts::at(std::move(bounds));
}

} // namespace

std::vector<size_t> axesInStorageOrder(const Array& array, const Box& box) {
    std::vector<size_t> axes(box.size());
    std::iota(axes.begin(), axes.end(), 0);
    if (const auto* strided = std::get_if<Strided>(&array.layout))
        std::ranges::stable_sort(axes, std::greater(),
                                 [&](size_t axis) { return std::abs(strided->strides[axis]); });
    std::erase_if(axes, [&](size_t axis) { return box[axis].count == 1; });
    return axes;
}

int64_t bytesPerValue(const Array& array) {
    const auto* strided = std::get_if<Strided>(&array.layout);
    if (array.dtype == DType::String)
        return 64 + (strided ? 3 * strided->itemSize : 64);
    return dtypeSize(array.dtype);
}

std::vector<AxisCuts> planTiles(const Array& array, const Box& box, TileOrder order, int64_t budget,
                                bool areLarge) {
    std::vector<size_t> axes = axesInStorageOrder(array, box);
    const auto* strided = std::get_if<Strided>(&array.layout);
    const auto* chunked = std::get_if<Chunked>(&array.layout);
    int64_t bytes = strided && !strided->source->hints().segmented ? plainTile : chunkyTile;
    if (strided && strided->source->hints().remote && !strided->source->hints().sequential)
        bytes = std::min(strided->source->hints().largestRead,
                         std::max(remoteTile, divideUp(elementCount(shapeOf(box)), remoteTilesAtOnce) *
                                                  bytesPerValue(array)));
    // Going backwards through a compressed stream, each tile has to start from a checkpoint.
    if (strided && strided->source->hints().sequential &&
        std::ranges::any_of(box, [](const Range& range) { return range.step < 0; }))
        bytes = chunkyTile;
    if (order == TileOrder::RowMajor && !std::ranges::is_sorted(axes)) {
        // Against the grain each tile passes over all the storage, so have as few as may be.
        std::ranges::sort(axes);
        bytes = budget;
    }
    if (areLarge)
        bytes = budget;
    // Half of the budget is left for what the consumer makes of the tile.
    const int64_t target = std::max<int64_t>(1, std::min(bytes, budget / 2) / bytesPerValue(array));

    std::vector<AxisCuts> chunks;
    std::vector<AxisCuts> grid;
    for (size_t axis = 0; axis < box.size(); ++axis) {
        const int64_t count = box[axis].count;
        chunks.push_back(chunked ? chunked->grid[axis].seenThrough(box[axis])
                                 : AxisCuts::every(count, count));
        grid.push_back(AxisCuts::every(1, count));
    }
    const auto longest = [](int64_t product, const AxisCuts& cuts) { return product * cuts.longest(); };
    if (chunked && order != TileOrder::RowMajor &&
        std::accumulate(chunks.begin(), chunks.end(), int64_t{1}, longest) <= target)
        grid = chunks;

    // Grow the smallest tile from the innermost axis outwards, until it is large enough.
    int64_t size = std::accumulate(grid.begin(), grid.end(), int64_t{1}, longest);
    for (auto axis = axes.rbegin(); axis != axes.rend(); ++axis) {
        const int64_t count = box[*axis].count;
        const int64_t across = size / grid[*axis].longest();
        if (count > target / across) {
            grid[*axis] = regrouped(chunks[*axis], count, target / across);
            break;
        }
        grid[*axis] = AxisCuts::every(count, count);
        size = across * count;
    }
    return grid;
}

} // namespace tg
