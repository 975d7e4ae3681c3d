#include "core/engine/region.h"

#include "core/array/axis_cuts.h"
#include "core/io/bytes/temporary_file.h"
#include "core/work/job.h"

#include <algorithm>
#include <numeric>

namespace tg {
namespace {

/// How many values lie before a cell, if the cells of a grid over `shape` are packed in row-major order.
int64_t valuesBefore(const Index& origin, const Shape& cell, const Shape& shape) {
    const Shape strides = rowMajorStrides(shape);
    int64_t values = 0;
    int64_t across = 1;
    for (size_t axis = 0; axis < shape.size(); across *= cell[axis++])
        values += across * origin[axis] * strides[axis];
    return values;
}

int64_t numberOf(const Index& position, const std::vector<AxisCuts>& grid) {
    return std::inner_product(position.begin(), position.end(), rowMajorStrides(gridShape(grid)).begin(),
                              int64_t{0});
}

/// What stands in a string's place: where its characters lie in the file.
struct Extent {
    int64_t begin;
    int64_t end;
};

Block stringsAt(const ByteSource& file, int64_t offset, const Shape& shape, Job& job) {
    std::vector<Extent> extents(elementCount(shape));
    file.read(offset, {reinterpret_cast<uint8_t*>(extents.data()), std::span(extents).size_bytes()}, job);
    const int64_t first = extents.front().begin;
    const std::string characters = file.peek(first, extents.back().end - first, job);
    std::vector<std::string_view> strings(extents.size());
    std::ranges::transform(extents, strings.begin(), [&](const Extent& extent) {
        return std::string_view(characters).substr(extent.begin - first, extent.end - extent.begin);
    });
    return Block::ofStrings(shape, strings);
}

/// In short runs, so that a part of the tile costs little more than itself.
Chunked stringsLayout(const ByteSourcePtr& file, int64_t offset, const Shape& tile) {
    Chunked runs{rowMajorGrid(tile, 64)};
    runs.chunkAt = [=, grid = runs.grid](const Index& at, Job&) -> Chunk {
        const GridCell run = cellOf(grid, numberOf(at, grid), wholeBox(tile));
        const Shape shape = shapeOf(run.box);
        const int64_t first = offset + valuesBefore(run.origin, shape, tile) * int64_t{sizeof(Extent)};
        return EncodedChunk{0, [=](Job& job) { return stringsAt(*file, first, shape, job); }};
    };
    return runs;
}

class SpoolWriter {
public:
    SpoolWriter(const std::string& place, Job& job)
        : m_job(job), m_file(place + ": reading it in this order takes more than the memory budget") {}

    /// Appends tile after tile. The result can be read after `finish`.
    ArrayPtr add(const Region& region) {
        const TraversalPlan plan = planTraversal(region, TileOrder::Any, true, m_job);
        Chunked layout{plan.grid};
        if (plan.kind == TraversalPlan::Kind::Chunks) {
            std::vector<ArrayPtr> chunks;
            visitChunks(region, plan, m_job, [&](const Region& chunk) { chunks.push_back(add(chunk)); });
            layout.chunkAt = [chunks, grid = plan.grid](const Index& at, Job&) -> Chunk {
                return chunks[numberOf(at, grid)];
            };
        } else {
            layout.chunkAt = addTiles(region, plan);
        }
        return std::make_shared<const Array>(Array{.name = region.array->name,
                                                   .dtype = region.array->dtype,
                                                   .shape = shapeOf(region.box),
                                                   .layout = std::move(layout)});
    }

    void finish() { *m_written = m_file.finish(); }

private:
    decltype(Chunked::chunkAt) addTiles(const Region& region, const TraversalPlan& plan) {
        const Shape shape = shapeOf(region.box);
        const DType dtype = region.array->dtype;
        const int64_t size = dtype == DType::String ? int64_t{sizeof(Extent)} : dtypeSize(dtype);
        const int64_t start = std::exchange(m_end, checkedAdd(m_end, elementCount(shape) * size));
        Region fromZero = region;
        std::ranges::fill(fromZero.origin, 0);
        visitTiles(fromZero, plan, TileOrder::Any, m_job, [&](int64_t, const Region& tile, const auto& read) {
            const Block block = read();
            addTile(start + valuesBefore(tile.origin, block.shape, shape) * size, block);
        });
        return [=, grid = plan.grid, written = m_written](const Index& at, Job&) -> Chunk {
            const GridCell cell = cellOf(grid, numberOf(at, grid), wholeBox(shape));
            const Shape tile = shapeOf(cell.box);
            const int64_t offset = start + valuesBefore(cell.origin, tile, shape) * size;
            Array values{.dtype = dtype, .shape = tile};
            if (dtype == DType::String)
                values.layout = stringsLayout(*written, offset, tile);
            else
                values.layout = Strided{*written, offset, rowMajorStrides(tile, size), size};
            return std::make_shared<const Array>(std::move(values));
        };
    }

    void addTile(int64_t offset, const Block& block) {
        const std::scoped_lock lock(m_writing);
        if (block.dtype != DType::String)
            return m_file.write(offset, block.data.text());
        std::vector<Extent> extents(block.count());
        std::string characters;
        for (int64_t i = 0; i < std::ssize(extents); ++i) {
            extents[i].begin = m_end + std::ssize(characters);
            characters += block.stringAt(i);
            extents[i].end = m_end + std::ssize(characters);
        }
        m_file.write(offset,
                     {reinterpret_cast<const char*>(extents.data()), std::span(extents).size_bytes()});
        m_file.write(std::exchange(m_end, extents.back().end), characters);
    }

    Job& m_job;
    TemporaryFile m_file;
    std::mutex m_writing;
    int64_t m_end = 0;
    std::shared_ptr<ByteSourcePtr> m_written = std::make_shared<ByteSourcePtr>();
};

} // namespace

Region spooled(const Region& region, Job& job) {
    SpoolWriter writer(region.place, job);
    const ArrayPtr values = writer.add(region);
    writer.finish();
    return {values, wholeBox(values->shape), region.origin, region.place, false, true};
}

} // namespace tg
