#include "core/engine/region.h"

#include "core/engine/chunked_reader.h"
#include "core/io/bytes/byte_source.h"
#include "core/work/runtime.h"

#include <algorithm>

namespace tg {
namespace {

bool isSequential(const Array& array) {
    const auto* strided = std::get_if<Strided>(&array.layout);
    return strided && strided->source->hints().sequential;
}

/// Tiles that run side by side each fetch their parts in turn. So a few tiles of many chunks, or of
/// one shard, keep more requests in flight if they run one after another.
bool fetchesFasterInTurn(const Array& array, const Box& box, int64_t tiles, Job& job) {
    const auto* chunked = std::get_if<Chunked>(&array.layout);
    if (!chunked || !chunked->remote || chunked->prefetch || tiles >= job.runtime().waiters().threads())
        return false;
    const int64_t chunks = elementCount(gridShape(chunksIn(*chunked, box)));
    return chunks < tiles || chunks > tiles * tiles;
}

/// Turns a cell's number in the order of `axes`, outermost first, into its row-major number.
int64_t rowMajorNumber(int64_t number, const Shape& parts, const std::vector<size_t>& axes) {
    const Shape strides = rowMajorStrides(parts);
    int64_t result = 0;
    for (auto axis = axes.rbegin(); axis != axes.rend(); number /= parts[*axis++])
        result += number % parts[*axis] * strides[*axis];
    return result;
}

} // namespace

bool isRemote(const Array& array) {
    if (const auto* strided = std::get_if<Strided>(&array.layout))
        return strided->source->hints().remote;
    const auto* chunked = std::get_if<Chunked>(&array.layout);
    return chunked && chunked->remote;
}

Region Region::of(const Array& array, const Box& box) {
    return {ArrayPtr(ArrayPtr(), &array), box, Index(box.size(), 0), array.place()};
}

Region Region::part(const GridCell& cell) const {
    Region result = *this;
    result.box = cell.box;
    std::ranges::transform(origin, cell.origin, result.origin.begin(), std::plus());
    return result;
}

Block Region::read(Job& job) const {
    return within(place,
                  [&] { return isChunk ? readBox(*array, box, job) : readUnverified(*array, box, job); });
}

void visitTiles(const Region& region, const TraversalPlan& plan, TileOrder order, Job& job,
                const TileVisitor& visit) {
    const Array& array = *region.array;
    const Shape parts = gridShape(plan.grid);
    // Two threads in one compressed stream would both inflate what lies before their tiles.
    const bool readsTakeTurns = isSequential(array);
    const bool followsStorage = readsTakeTurns && order != TileOrder::RowMajor;
    const std::vector<size_t> axes = axesInStorageOrder(array, region.box);
    Turnstile readers;
    const auto visitOne = [&](int64_t number) {
        const int64_t cell = followsStorage ? rowMajorNumber(number, parts, axes) : number;
        const Region tile = region.part(cellOf(plan.grid, cell, region.box));
        visit(number, tile, [&] {
            if (!readsTakeTurns)
                return tile.read(job);
            Block block;
            readers.pass(number, job, [&] { block = tile.read(job); });
            return block;
        });
    };
    const int64_t tiles = elementCount(parts);
    if (fetchesFasterInTurn(array, region.box, tiles, job)) {
        for (int64_t number = 0; number < tiles; ++number)
            visitOne(number);
    } else {
        job.forEach(tiles, visitOne, isRemote(array) ? Workload::Waiting : Workload::Decoding);
    }
}

void visitChunks(const Region& region, const TraversalPlan& plan, Job& job,
                 const std::function<void(const Region&)>& visit) {
    const Array& array = *region.array;
    const int64_t together =
        std::clamp<int64_t>(chunksThatFit(array, job.runtime()) / 2, 1, job.runtime().decoders().threads());
    for (int64_t first = 0, count = elementCount(gridShape(plan.grid)); first < count; first += together) {
        std::vector<Region> chunks(std::min(together, count - first));
        const auto open = [&](int64_t i) {
            const Region part = region.part(cellOf(plan.grid, first + i, region.box));
            const OpenChunk chunk = within(region.place, [&] {
                return openChunk(array.dtype, std::get<Chunked>(array.layout), part.box, job);
            });
            chunks[i] = {chunk.values, chunk.inside,   part.origin, region.place + ": " + chunk.place,
                         true,         chunk.isDecoded};
        };
        job.forEach(std::ssize(chunks), open, isRemote(array) ? Workload::Waiting : Workload::Decoding);
        std::ranges::for_each(chunks, visit);
    }
}

} // namespace tg
