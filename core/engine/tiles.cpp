#include "core/engine/tiles.h"

#include "core/engine/chunked_reader.h"
#include "core/engine/missing_values.h"
#include "core/engine/region.h"
#include "core/engine/stacking.h"
#include "core/engine/stored_parts.h"
#include "core/engine/strided_copy.h"
#include "core/work/job.h"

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

class Stream {
public:
    Stream(TileOrder order, Job& job, const std::function<void(const Tile&)>& consume,
           const std::function<void(const FillTile&)>& consumeFill)
        : m_order(order), m_job(job), m_consume(consume), m_consumeFill(consumeFill) {}

    void add(const Region& region, bool wantsLargeTiles = false) {
        const TraversalPlan plan = planTraversal(region, m_order, wantsLargeTiles, m_job);
        const int64_t cells = elementCount(gridShape(plan.grid));
        if (plan.kind == TraversalPlan::Kind::Tiles) {
            visitTiles(region, plan, m_order, m_job, std::bind_front(&Stream::deliver, this));
            m_tiles += cells;
        } else if (plan.kind == TraversalPlan::Kind::Chunks) {
            visitChunks(region, plan, m_job, [&](const Region& chunk) {
                if (!deliverFill(0, chunk))
                    return add(chunk);
                ++m_tiles;
            });
        } else {
            for (int64_t number = 0; number < cells; ++number)
                add(spooled(region.part(cellOf(plan.grid, number, region.box)), m_job), true);
        }
    }

    void addAround(const StoredParts& stored, const Region& region) {
        cutAroundStored(stored, region.box, [&](const Box& piece, bool isAbsent) {
            m_job.checkCancelled();
            Index origin;
            for (size_t axis = 0; axis < piece.size(); ++axis)
                origin.push_back(piece[axis].start - region.box[axis].start);
            if (!isAbsent)
                return add(region.part({origin, piece}));
            m_consumeFill({{m_tiles++, origin, stored.fill}, shapeOf(piece)});
            m_job.advance(elementCount(shapeOf(piece)));
        });
    }

private:
    void deliver(int64_t number, const Region& tile, const std::function<Block()>& read) const {
        if (deliverFill(number, tile))
            return;
        m_consume({m_tiles + number, tile.origin, read()});
        m_job.advance(elementCount(shapeOf(tile.box)));
    }

    bool deliverFill(int64_t number, const Region& tile) const {
        if (!m_consumeFill)
            return false;
        const auto fill = within(tile.place, [&] { return fillOf(*tile.array, tile.box, m_job); });
        if (!fill)
            return false;
        m_consumeFill({{m_tiles + number, tile.origin, *fill}, shapeOf(tile.box)});
        m_job.advance(elementCount(shapeOf(tile.box)));
        return true;
    }

    TileOrder m_order;
    Job& m_job;
    const std::function<void(const Tile&)>& m_consume;
    const std::function<void(const FillTile&)>& m_consumeFill;
    int64_t m_tiles = 0; ///< Of the regions that are done.
};

} // namespace

void forEachTile(const Array& array, const Box& box, TileOrder order, Job& job,
                 const std::function<void(const Tile&)>& consume, Checksums checksums) {
    forEachStoredTile(array, box, order, job, consume, {}, checksums);
}

void forEachStoredTile(const Array& array, const Box& box, TileOrder order, Job& job,
                       const std::function<void(const Tile&)>& consume,
                       const std::function<void(const FillTile&)>& consumeFill, Checksums checksums) {
    if (hasLargeSteps(array, box) && (!array.validity || order == TileOrder::Unplaced))
        return streamSteps(array, box, order, job, consume, consumeFill, checksums);
    if (order == TileOrder::Unplaced && (array.items() || array.validity))
        return forEachPresentValue(array, box, job, consume);
    within(array.place(), [&] {
        requireRegular(array);
        requireInside(box, array.shape);
    });
    const int64_t count = elementCount(shapeOf(box));
    job.expect(count);
    const auto* strided = std::get_if<Strided>(&array.layout);
    if (count > 0 && strided && order == TileOrder::Unplaced) {
        const Array reordered = inStorageOrder(array, *strided, box);
        Stream(TileOrder::RowMajor, job, consume, consumeFill)
            .add(Region::of(reordered, wholeBox(reordered.shape)));
    } else if (count > 0) {
        if (const auto* chunked = std::get_if<Chunked>(&array.layout); chunked && chunked->prefetch)
            within(array.place(), [&] { chunked->prefetch(box, job); });
        const std::optional<StoredParts> stored =
            consumeFill && order != TileOrder::RowMajor
                ? within(array.place(), [&] { return storedPartsOf(array, box, job); })
                : std::nullopt;
        Stream stream(order, job, consume, consumeFill);
        stored ? stream.addAround(*stored, Region::of(array, box)) : stream.add(Region::of(array, box));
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
