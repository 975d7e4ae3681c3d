#include "core/analysis/diff/joint_tiling.h"

#include "core/io/bytes/byte_source.h"
#include "core/work/runtime.h"

#include <algorithm>
#include <numeric>

namespace tg {
namespace {

/// Multiplies the lengths of `tile`, from the innermost axis outwards, while it holds at most `most` values.
void grow(Shape& tile, const Shape& shape, const std::vector<size_t>& axes, int64_t most) {
    for (auto axis = axes.rbegin(); axis != axes.rend(); ++axis) {
        tile[*axis] = std::min(shape[*axis], tile[*axis] * std::max<int64_t>(1, most / elementCount(tile)));
        if (tile[*axis] < shape[*axis])
            return;
    }
}

/// Widens `tile` until it is one run of the storage.
void makeContiguous(Shape& tile, const Shape& shape, const std::vector<size_t>& axes) {
    bool isInside = false;
    for (const size_t axis : axes) {
        tile[axis] = isInside ? shape[axis] : tile[axis];
        isInside = isInside || tile[axis] > 1;
    }
}

/// How many bytes one worker's tile may take. More workers wait on a network than decode.
int64_t shareOf(Runtime& runtime, bool isRemote) {
    return runtime.tileBudget() * runtime.decoders().threads() /
           (isRemote ? runtime.waiters() : runtime.decoders()).threads();
}

void takeChunks(Grain& grain, const Chunked& layout, Job& job) {
    std::ranges::transform(layout.grid, grain.shape.begin(), &AxisCuts::longest);
    grain.isDecoded = true;
    grain.isRemote = layout.remote;
    // A shard can be read in part, so its own grain counts.
    const Chunk first = layout.chunkAt(Index(layout.grid.size(), 0), job);
    if (const auto* nested = std::get_if<ArrayPtr>(&first); nested && !(*nested)->problem()) {
        const Grain inner = grainOf(**nested, job);
        if (!inner.isSequential && inner.shape.size() == grain.shape.size())
            std::ranges::transform(grain.shape, inner.shape, grain.shape.begin(), std::ranges::min);
    }
}

} // namespace

Grain grainOf(const Array& array, Job& job) {
    Grain grain{.shape = Shape(array.shape.size(), 1),
                .axes = std::vector<size_t>(array.shape.size()),
                .valueBytes = array.dtype == DType::String ? 128 : dtypeSize(array.dtype),
                .isSparse = array.sparse() != nullptr};
    std::iota(grain.axes.begin(), grain.axes.end(), 0);
    if (const auto* chunked = std::get_if<Chunked>(&array.layout))
        takeChunks(grain, *chunked, job);
    if (const auto* strided = std::get_if<Strided>(&array.layout)) {
        const ReadHints hints = strided->source->hints();
        std::ranges::stable_sort(grain.axes, std::greater(),
                                 [&](size_t axis) { return std::abs(strided->strides[axis]); });
        const bool hasSegments = hints.segmented && !hints.sequential;
        const int64_t run =
            hasSegments ? strided->source->segmentEnd(strided->offset) - strided->offset : hints.mergeGap;
        grow(grain.shape, array.shape, grain.axes,
             std::min(run, 16 * MiB) / std::max<int64_t>(strided->itemSize, 1));
        grain.valueBytes += array.dtype == DType::String ? 2 * strided->itemSize : 0;
        grain.isDecoded = hints.segmented || hints.sequential;
        grain.isSequential = hints.sequential;
        grain.isRemote = hints.remote;
    }
    return grain;
}

int64_t JointTiling::count(const Shape& shape) const {
    return std::transform_reduce(shape.begin(), shape.end(), tile.begin(), int64_t{1}, std::multiplies(),
                                 divideUp);
}

Box JointTiling::box(int64_t number, const Shape& shape) const {
    Box result(shape.size());
    for (auto axis = axes.rbegin(); axis != axes.rend(); ++axis) {
        const int64_t parts = divideUp(shape[*axis], tile[*axis]);
        const int64_t start = number % parts * tile[*axis];
        result[*axis] = {start, 1, std::min(tile[*axis], shape[*axis] - start)};
        number /= parts;
    }
    return result;
}

std::optional<JointTiling> planJointTiles(const Shape& shape, const Grain& a, const Grain& b,
                                          Runtime& runtime) {
    JointTiling plan{b.isSequential || a.isSparse ? b.axes : a.axes, a.shape};
    std::ranges::transform(a.shape, b.shape, plan.tile.begin(), std::ranges::max);
    // Widening for one stream may undo the other's run, hence the second round.
    for (const Grain* grain : {&a, &b, &a, &b}) {
        if (grain->isSequential)
            makeContiguous(plan.tile, shape, grain->axes);
    }

    const int64_t pairBytes = a.valueBytes + b.valueBytes;
    const int64_t share = std::max<int64_t>(1, shareOf(runtime, a.isRemote || b.isRemote) / pairBytes);
    const bool isDecoded = a.isDecoded || b.isDecoded;
    while (!isDecoded && elementCount(plan.tile) > share)
        *std::ranges::max_element(plan.tile) /= 2;
    plan.runsAlone = elementCount(plan.tile) > share;
    if (plan.runsAlone && elementCount(plan.tile) > runtime.memoryBudget() / 4 / pairBytes)
        return std::nullopt;

    // Plain tiles stay in the processor's cache. The others span several chunks, so that few are shared.
    int64_t bytes = isDecoded || a.isRemote || b.isRemote ? 8 * MiB : 256 * KiB;
    if (a.isSparse || b.isSparse)
        bytes = INT64_MAX;
    grow(plan.tile, shape, plan.axes, std::min(share, bytes / pairBytes));
    return plan;
}

JointTiling planOwnTiles(const Shape& shape, const Grain& grain, int64_t pairBytes, Runtime& runtime) {
    const int64_t share = shareOf(runtime, grain.isRemote) / pairBytes;
    JointTiling plan{grain.axes, grain.shape, !grain.isSequential && elementCount(grain.shape) > share};
    grow(plan.tile, shape, plan.axes, share);
    return plan;
}

} // namespace tg
