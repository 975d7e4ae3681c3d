#include "core/formats/distcp/assembly.h"

#include "core/engine/slicer.h"
#include "core/work/job.h"

#include <algorithm>
#include <mutex>
#include <numeric>

namespace tg::distcp {
namespace {

/// Shards whose edges do not line up cut each other into cells.
constexpr int64_t mostCellsForEachPart = 256;
constexpr size_t nobody = SIZE_MAX;

/// Along every edge of every part.
std::vector<AxisCuts> gridOf(const Shape& shape, const std::vector<Part>& parts) {
    std::vector<AxisCuts> grid;
    int64_t cells = 1;
    for (size_t axis = 0; axis < shape.size(); ++axis) {
        std::vector<int64_t> bounds{0, shape[axis]};
        for (const Part& part : parts) {
            if (part.shape[axis] > shape[axis] - part.origin[axis])
                fail(ErrorKind::Damaged, "its shard at {} reaches outside the shape {}",
                     formatIndex(part.origin), formatShape(shape));
            bounds.insert(bounds.end(), {part.origin[axis], part.origin[axis] + part.shape[axis]});
        }
        std::ranges::sort(bounds);
        bounds.erase(std::unique(bounds.begin(), bounds.end()), bounds.end());
        cells *= grid.emplace_back(AxisCuts::at(std::move(bounds))).parts();
        if (cells > mostCellsForEachPart * std::max<int64_t>(std::ssize(parts), 1))
            fail(ErrorKind::OverLimit, "its shards cut each other into more than the limit of {} pieces each",
                 mostCellsForEachPart);
    }
    return grid;
}

class Assembly {
public:
    Assembly(DType dtype, const Shape& shape, std::vector<Part> parts)
        : m_dtype(dtype), m_parts(std::move(parts)), m_grid(gridOf(shape, m_parts)),
          m_strides(rowMajorStrides(gridShape(m_grid))), m_owners(elementCount(gridShape(m_grid)), nobody),
          m_opened(m_parts.size()) {
        for (size_t number = 0; number < m_parts.size(); ++number)
            claimCells(number);
        if (const auto gap = std::ranges::find(m_owners, nobody); gap != m_owners.end())
            fail(ErrorKind::Damaged, "none of its shards holds the values from {} on",
                 formatIndex(cellOf(m_grid, gap - m_owners.begin(), wholeBox(shape)).origin));
    }

    const std::vector<AxisCuts>& grid() const { return m_grid; }

    Chunk chunkAt(const Index& position, Job& job) {
        const size_t number = ownerOf(position);
        const Part& part = m_parts[number];
        Box box;
        for (size_t axis = 0; axis < m_grid.size(); ++axis) {
            const int64_t begin = m_grid[axis].begin(position[axis]);
            box.push_back({begin - part.origin[axis], 1, m_grid[axis].end(position[axis]) - begin});
        }
        if (!part.isPacked) {
            const ArrayPtr whole = opened(number, job);
            if (shapeOf(box) == part.shape)
                return whole;
            if (std::holds_alternative<Strided>(whole->layout))
                return cropped(*whole, box);
        }
        return EncodedChunk{elementCount(shapeOf(box)) * dtypeSize(m_dtype), [part, box](Job& reading) {
                                const ArrayPtr whole = part.open(reading);
                                Block values = readBox(*whole, box, reading);
                                verifyAfterReading(*whole, box, reading);
                                return values;
                            }};
    }

    /// Reading a nested array in tiles never reaches its checksum, so this compares those of the parts
    /// that `box` takes whole.
    void verify(const Box& box, Job& job) {
        job.forEach(std::ssize(m_parts), [&](int64_t number) {
            const Part& part = m_parts[number];
            for (size_t axis = 0; axis < box.size(); ++axis) {
                const auto [low, high] = std::minmax({box[axis].start, box[axis].at(box[axis].count - 1)});
                if (std::abs(box[axis].step) > 1 || low > part.origin[axis] ||
                    high < part.origin[axis] + part.shape[axis] - 1)
                    return;
            }
            if (!part.isPacked)
                verifyAfterReading(*opened(number, job), wholeBox(part.shape), job);
        });
    }

private:
    size_t& ownerOf(const Index& position) {
        return m_owners[std::inner_product(position.begin(), position.end(), m_strides.begin(), int64_t{0})];
    }

    void claimCells(size_t number) {
        const Part& part = m_parts[number];
        Index first;
        Shape cells;
        for (size_t axis = 0; axis < m_grid.size(); ++axis) {
            first.push_back(m_grid[axis].partOf(part.origin[axis]));
            cells.push_back(m_grid[axis].partOf(part.origin[axis] + part.shape[axis] - 1) + 1 - first.back());
        }
        for (int64_t cell = 0, count = elementCount(cells); cell < count; ++cell) {
            Index position = unravel(cell, cells);
            std::ranges::transform(position, first, position.begin(), std::plus());
            if (const size_t other = std::exchange(ownerOf(position), number); other != nobody)
                fail(ErrorKind::Damaged, "its shards at {} and {} overlap",
                     formatIndex(m_parts[other].origin), formatIndex(part.origin));
        }
    }

    static ArrayPtr cropped(Array array, const Box& box) {
        auto& layout = std::get<Strided>(array.layout);
        for (size_t axis = 0; axis < box.size(); ++axis)
            layout.offset += box[axis].start * layout.strides[axis];
        array.shape = shapeOf(box);
        return std::make_shared<const Array>(std::move(array));
    }

    /// Two threads may both open it, so that neither waits on the other's job.
    ArrayPtr opened(size_t number, Job& job) {
        if (const std::scoped_lock lock(m_mutex); m_opened[number])
            return m_opened[number];
        ArrayPtr array = m_parts[number].open(job);
        const std::scoped_lock lock(m_mutex);
        return m_opened[number] ? m_opened[number] : m_opened[number] = std::move(array);
    }

    DType m_dtype;
    std::vector<Part> m_parts;
    std::vector<AxisCuts> m_grid;
    Shape m_strides;
    std::vector<size_t> m_owners; ///< The part that holds each cell.
    std::mutex m_mutex;
    std::vector<ArrayPtr> m_opened;
};

} // namespace

Chunked assembled(DType dtype, const Shape& shape, std::vector<Part> parts) {
    const auto assembly = std::make_shared<Assembly>(dtype, shape, std::move(parts));
    return {
        .grid = assembly->grid(),
        .chunkAt = [assembly](const Index& position, Job& job) { return assembly->chunkAt(position, job); },
        .prefetch =
            [assembly](const Box& box, Job& job) {
                if (job.priority() == Priority::Background) // A picture must not wait for it.
                    assembly->verify(box, job);
            }};
}

} // namespace tg::distcp
