#include "core/engine/chunked_reader.h"
#include "core/engine/direct_decoder.h"
#include "core/engine/region.h"
#include "core/io/bytes/byte_source.h"
#include "core/work/runtime.h"

#include <algorithm>

namespace tg {
namespace {

/// Whether reading a part of it decodes more than that part.
bool isPacked(const Array& array) {
    const auto* strided = std::get_if<Strided>(&array.layout);
    return !strided || strided->source->hints().sequential || strided->source->hints().segmented;
}

/// The first chunk that is stored speaks for all.
bool hasPackedChunks(const Region& region, const Chunked& layout, Job& job) {
    const std::vector<AxisCuts> touched = chunksIn(layout, region.box);
    for (int64_t number = 0, count = elementCount(gridShape(touched)); number < count; ++number) {
        const Box box = cellOf(touched, number, region.box).box;
        const Chunk chunk = within(region.place, [&] { return describeChunk(layout, box, job); });
        if (const auto* nested = std::get_if<ArrayPtr>(&chunk))
            return isPacked(**nested);
        if (const auto* encoded = std::get_if<EncodedChunk>(&chunk))
            return encoded->bytes > 0;
    }
    return false;
}

/// Chunks that need nothing of their neighbours are best used one by one, while the processor's cache has
/// them. The first speaks for all.
bool suitsSmallTiles(const Region& region, int64_t tileBytes, Job& job) {
    const auto* layout = std::get_if<Chunked>(&region.array->layout);
    if (!layout || layout->remote ||
        elementCount(shapeOf(region.box)) < 16 * tileBytes / bytesPerValue(*region.array))
        return false;
    const Box box = cellOf(chunksIn(*layout, region.box), 0, region.box).box;
    const Chunk chunk = within(region.place, [&] { return describeChunk(*layout, box, job); });
    const auto* encoded = std::get_if<EncodedChunk>(&chunk);
    const auto* direct = encoded ? encoded->decode.target<DirectDecoder>() : nullptr;
    return direct && elementCount(direct->shape) <= tileBytes / bytesPerValue(*region.array);
}

/// Whether `tiles` come back to a chunk that the cache will have dropped by then.
bool outrunsCache(const Array& array, const std::vector<AxisCuts>& chunks, const std::vector<AxisCuts>& tiles,
                  Runtime& runtime) {
    int64_t live = 0;
    for (size_t axis = 0; axis < chunks.size(); ++axis) {
        if (live > 0)
            live *= chunks[axis].parts();
        else if (tiles[axis].longest() < chunks[axis].longest())
            live = 1;
    }
    // A decode in flight takes about two chunks' room.
    return live + 2 * std::min<int64_t>(live, runtime.decoders().threads()) > chunksThatFit(array, runtime);
}

/// The shortest runs in row-major order that split no chunk.
std::vector<AxisCuts> bandsOf(std::vector<AxisCuts> chunks, const Box& box) {
    bool isInside = false;
    for (size_t axis = 0; axis < box.size(); ++axis) {
        if (isInside)
            chunks[axis] = AxisCuts::every(box[axis].count, box[axis].count);
        isInside = isInside || chunks[axis].longest() > 1;
    }
    return chunks;
}

} // namespace

int64_t chunksThatFit(const Array& array, const Runtime& runtime) {
    int64_t values = runtime.memoryBudget() / 3 * 2 / bytesPerValue(array);
    for (const AxisCuts& cuts : std::get<Chunked>(array.layout).grid)
        values /= cuts.longest();
    return values;
}

TraversalPlan planTraversal(const Region& region, TileOrder order, bool wantsLargeTiles, Job& job) {
    using enum TraversalPlan::Kind;
    const Array& array = *region.array;
    Runtime& runtime = job.runtime();
    const int workers = (isRemote(array) ? runtime.waiters() : runtime.decoders()).threads();
    const int64_t budget = runtime.tileBudget() * runtime.decoders().threads() / workers;
    const bool areSmall =
        order == TileOrder::Unplaced && !wantsLargeTiles && suitsSmallTiles(region, MiB, job);
    // A tile takes half of its budget.
    TraversalPlan usual{Tiles, planTiles(array, region.box, order,
                                         areSmall ? std::min(budget, 2 * MiB) : budget, wantsLargeTiles)};
    if (region.isDecoded || array.sparse() || array.problem())
        return usual;

    const auto* chunked = std::get_if<Chunked>(&array.layout);
    if (!chunked) {
        // Against the grain, each tile passes over all the storage.
        if (order != TileOrder::RowMajor || !isPacked(array) || elementCount(gridShape(usual.grid)) <= 2 ||
            std::ranges::is_sorted(axesInStorageOrder(array, region.box)))
            return usual;
        TraversalPlan whole{Spools, {}};
        for (const Range& range : region.box)
            whole.grid.push_back(AxisCuts::every(range.count, range.count));
        return whole;
    }

    const std::vector<AxisCuts> chunks = chunksIn(*chunked, region.box);
    if (!outrunsCache(array, chunks, usual.grid, runtime) ||
        (order == TileOrder::RowMajor && !hasPackedChunks(region, *chunked, job)))
        return usual;
    TraversalPlan large{Tiles, planTiles(array, region.box, order, budget, true)};
    if (!outrunsCache(array, chunks, large.grid, runtime))
        return large;
    const std::vector<AxisCuts> bands = bandsOf(chunks, region.box);
    if (order != TileOrder::RowMajor || gridShape(bands) == gridShape(chunks))
        return {Chunks, chunks};
    return {Spools, bands};
}

} // namespace tg
