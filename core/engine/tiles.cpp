#include "core/engine/tiles.h"

#include "core/engine/strided_copy.h"
#include "core/engine/tiling.h"
#include "core/io/byte_source.h"
#include "core/work/runtime.h"

#include <algorithm>

namespace tg {
namespace {

/// The same values as an array whose row-major order is the order of the bytes.
Array inStorageOrder(const Array& array, Strided layout, const Box& box) {
    std::vector<CopyAxis> loops;
    for (size_t axis = 0; axis < box.size(); ++axis) {
        const int64_t stride = layout.strides[axis] * box[axis].step;
        layout.offset +=
            layout.strides[axis] * box[axis].start + std::min<int64_t>(stride, 0) * (box[axis].count - 1);
        loops.push_back({box[axis].count, std::abs(stride), 0});
    }
    std::ranges::stable_sort(loops, std::greater(), &CopyAxis::from);
    Shape shape;
    layout.strides.clear();
    for (const CopyAxis& loop : joinedAxes(loops)) {
        shape.push_back(loop.count);
        layout.strides.push_back(loop.from);
    }
    return {.name = array.name, .dtype = array.dtype, .shape = shape, .layout = std::move(layout)};
}

bool isSequential(const Array& array) {
    const auto* strided = std::get_if<Strided>(&array.layout);
    return strided && strided->source->hints().sequential;
}

bool isRemote(const Array& array) {
    if (const auto* strided = std::get_if<Strided>(&array.layout))
        return strided->source->hints().remote;
    const auto* chunked = std::get_if<Chunked>(&array.layout);
    return chunked && chunked->remote;
}

/// Tiles that run side by side each fetch their parts in turn. So a few tiles of many chunks, or of
/// one shard, keep more requests in flight if they run one after another.
bool fetchesFasterInTurn(const Array& array, const Box& box, int64_t tiles, Job& job) {
    const auto* chunked = std::get_if<Chunked>(&array.layout);
    if (!chunked || !chunked->remote || chunked->prefetch || tiles >= job.runtime().waiters().threads())
        return false;
    int64_t chunks = 1;
    for (size_t axis = 0; axis < box.size(); ++axis)
        chunks *= chunked->grid[axis].seenThrough(box[axis]).parts();
    return chunks < tiles || chunks > tiles * tiles;
}

void streamTiles(const Array& array, const Box& box, TileOrder order, Job& job,
                 const std::function<void(const Tile&)>& consume) {
    Runtime& runtime = job.runtime();
    const int workers = (isRemote(array) ? runtime.waiters() : runtime.decoders()).threads();
    const std::vector<AxisCuts> grid =
        planTiles(array, box, order, runtime.tileBudget() * runtime.decoders().threads() / workers);
    const auto* chunked = std::get_if<Chunked>(&array.layout);
    const std::string place = array.place();
    if (chunked && chunked->prefetch)
        within(place, [&] { chunked->prefetch(box, job); });
    // Two threads in one compressed stream would both inflate what lies before their tiles.
    const bool readsTakeTurns = isSequential(array);
    Turnstile readers;
    const auto streamOne = [&](int64_t number) {
        const GridCell cell = cellOf(grid, number, box);
        Tile tile{number, cell.origin, {}};
        const auto read = [&] {
            tile.block = within(place, [&] { return readUnverified(array, cell.box, job); });
        };
        if (readsTakeTurns)
            readers.pass(number, job, read);
        else
            read();
        consume(tile);
        job.advance(tile.block.count());
    };
    const int64_t tiles = elementCount(gridShape(grid));
    if (fetchesFasterInTurn(array, box, tiles, job)) {
        for (int64_t number = 0; number < tiles; ++number)
            streamOne(number);
    } else {
        job.forEach(tiles, streamOne, isRemote(array) ? Workload::Waiting : Workload::Decoding);
    }
}

} // namespace

void forEachTile(const Array& array, const Box& box, TileOrder order, Job& job,
                 const std::function<void(const Tile&)>& consume, Checksums checksums) {
    if (const Error* problem = array.problem())
        throw problem->within(array.place());
    within(array.place(), [&] { requireInside(box, array.shape); });
    const int64_t count = elementCount(shapeOf(box));
    job.expect(count);
    const auto* strided = std::get_if<Strided>(&array.layout);
    if (count > 0 && strided && order == TileOrder::Unplaced) {
        const Array reordered = inStorageOrder(array, *strided, box);
        streamTiles(reordered, wholeBox(reordered.shape), TileOrder::RowMajor, job, consume);
    } else if (count > 0) {
        streamTiles(array, box, order, job, consume);
    }
    verifyAfterReading(array, box, job, checksums);
}

void streamInOrder(const Array& array, const Box& box, Job& job,
                   const std::function<Bytes(const Tile&)>& encode,
                   const std::function<void(std::string_view)>& write) {
    Turnstile writers;
    forEachTile(array, box, TileOrder::RowMajor, job, [&](const Tile& tile) {
        const Bytes encoded = encode(tile);
        writers.pass(tile.number, job, [&] { write(encoded.text()); });
    });
}

} // namespace tg
