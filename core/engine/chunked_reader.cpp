#include "core/engine/chunked_reader.h"

#include "core/engine/slicer.h"
#include "core/engine/strided_copy.h"
#include "core/work/runtime.h"

#include <algorithm>
#include <numeric>

namespace tg {
namespace {

/// The values that one chunk gives: in `block`, from `first` on, `strides` apart.
struct Contribution {
    Block block;
    int64_t first = 0;
    Shape strides;
};

Contribution fromBlock(const Block& block, const Box& inside) {
    Contribution part{block, 0, rowMajorStrides(block.shape)};
    for (size_t axis = 0; axis < inside.size(); ++axis) {
        part.first += inside[axis].start * part.strides[axis];
        part.strides[axis] *= inside[axis].step;
    }
    return part;
}

void requireFits(DType given, const Shape& givenShape, DType dtype, const Shape& shape) {
    if (given != dtype || !std::ranges::equal(givenShape, shape, std::greater_equal()))
        fail(ErrorKind::Damaged, "it holds {} {}, where {} {} belongs", dtypeName(given),
             formatShape(givenShape), dtypeName(dtype), formatShape(shape));
}

Contribution readChunk(DType dtype, const Chunked& layout, const Box& wanted, Job& job) {
    Index position;
    Shape shape;
    Box inside = wanted;
    int64_t number = 0;
    for (size_t axis = 0; axis < wanted.size(); ++axis) {
        const AxisCuts& cuts = layout.grid[axis];
        const int64_t part = cuts.partOf(wanted[axis].start);
        position.push_back(part);
        shape.push_back(cuts.end(part) - cuts.begin(part));
        inside[axis].start -= cuts.begin(part);
        number = number * cuts.parts() + part;
    }
    return within("chunk " + formatIndex(position), [&]() -> Contribution {
        const Chunk chunk = layout.chunkAt(position, job);
        if (const auto* absent = std::get_if<AbsentChunk>(&chunk))
            return {absent->fill, 0, Shape(wanted.size(), 0)};
        if (const auto* nested = std::get_if<ArrayPtr>(&chunk)) {
            requireFits((*nested)->dtype, (*nested)->shape, dtype, shape);
            return {readBox(**nested, inside, job), 0, rowMajorStrides(shapeOf(inside))};
        }
        const auto& encoded = std::get<EncodedChunk>(chunk);
        if (encoded.bytes > limits::chunkBytes)
            fail(ErrorKind::OverLimit, "its {} bytes are over the limit of 2 GiB for one chunk",
                 encoded.bytes);
        ChunkCache& cache = job.runtime().cache();
        const ChunkKey key{layout.cacheOwner, number};
        Block block;
        // A stream will not return to a chunk that it takes whole, and fresh memory for each is slow.
        if (job.priority() == Priority::Background && !layout.remote && shapeOf(inside) == shape &&
            !cache.contains(key))
            cache.withMemory(encoded.bytes, job, [&] { block = encoded.decode(job); });
        else
            block = cache.get(key, encoded.bytes, job, [&] { return encoded.decode(job); });
        requireFits(block.dtype, block.shape, dtype, shape);
        return fromBlock(block, inside);
    });
}

/// Collects contributions from several threads, each to a place of its own.
class Assembly {
public:
    Assembly(DType dtype, const Shape& shape)
        : m_result(Block::allocate(dtype, shape)), m_strides(rowMajorStrides(shape)),
          m_strings(dtype == DType::String ? elementCount(shape) : 0) {}

    void place(const Contribution& part, const Index& origin, const Shape& shape) {
        const int64_t first = std::inner_product(origin.begin(), origin.end(), m_strides.begin(), int64_t{0});
        if (m_result.dtype == DType::String) {
            for (int64_t i = 0, count = elementCount(shape); i < count; ++i) {
                const Index at = unravel(i, shape);
                m_strings[std::inner_product(at.begin(), at.end(), m_strides.begin(), first)] =
                    part.block.stringAt(
                        std::inner_product(at.begin(), at.end(), part.strides.begin(), part.first));
            }
            return;
        }
        const int64_t size = dtypeSize(m_result.dtype);
        std::vector<CopyAxis> loops(shape.size());
        for (size_t axis = 0; axis < shape.size(); ++axis)
            loops[axis] = {shape[axis], part.strides[axis] * size, m_strides[axis] * size};
        copyStrided(part.block.data.data() + part.first * size,
                    m_result.data.writable().data() + first * size, std::move(loops), size);
    }

    Block finish() const {
        if (m_result.dtype != DType::String)
            return m_result;
        return Block::ofStrings(m_result.shape,
                                std::vector<std::string_view>(m_strings.begin(), m_strings.end()));
    }

private:
    Block m_result;
    Shape m_strides;
    std::vector<std::string> m_strings;
};

} // namespace

Block readChunked(DType dtype, const Chunked& layout, const Box& box, Job& job) {
    std::vector<AxisCuts> touched(box.size());
    for (size_t axis = 0; axis < box.size(); ++axis)
        touched[axis] = layout.grid[axis].seenThrough(box[axis]);

    Assembly assembly(dtype, shapeOf(box));
    const auto readOne = [&](int64_t number) {
        const GridCell cell = cellOf(touched, number, box);
        assembly.place(readChunk(dtype, layout, cell.box, job), cell.origin, shapeOf(cell.box));
    };
    job.forEach(elementCount(gridShape(touched)), readOne,
                layout.remote ? Workload::Waiting : Workload::Decoding);
    return assembly.finish();
}

} // namespace tg
