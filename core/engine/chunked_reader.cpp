#include "core/engine/chunked_reader.h"

#include "core/array/axis_cuts.h"
#include "core/engine/computed_layout.h"
#include "core/engine/slicer.h"
#include "core/engine/strided_copy.h"
#include "core/io/bytes/byte_source.h"
#include "core/work/runtime.h"

#include <QHashFunctions>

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

/// The chunk that holds all of a box.
struct Site {
    Site(const Chunked& layout, const Box& wanted) : inside(wanted) {
        for (size_t axis = 0; axis < wanted.size(); ++axis) {
            const AxisCuts& cuts = layout.grid[axis];
            const int64_t part = cuts.partOf(wanted[axis].start);
            position.push_back(part);
            shape.push_back(cuts.end(part) - cuts.begin(part));
            inside[axis].start -= cuts.begin(part);
            number = number * cuts.parts() + part;
        }
    }

    std::string place() const { return "chunk " + formatIndex(position); }

    Index position;
    Shape shape;
    Box inside;
    int64_t number = 0;
};

/// Whether a read that takes `taken` of a chunk's values is unlikely to be followed by another: it takes
/// them all, or it is the first to take a sliver of a large chunk, as a column is.
bool isOnlyVisit(ChunkKey key, int64_t taken, int64_t all) {
    static std::array<std::atomic<size_t>, 1 << 14> slivered;
    if (taken == 0 || all < 64 * KiB || taken > all / 512)
        return taken == all;
    const size_t hash = qHashMulti(0, key.owner, key.number);
    return slivered[hash % slivered.size()].exchange(hash) != hash;
}

/// `taken` is how many of its values are wanted, or 0 if that is not known.
Block decodeChunk(DType dtype, const Chunked& layout, const Site& site, const EncodedChunk& encoded,
                  int64_t taken, Job& job) {
    if (encoded.bytes > limits::chunkBytes)
        fail(ErrorKind::OverLimit, "its {} bytes are over the limit of 2 GiB for one chunk", encoded.bytes);
    ChunkCache& cache = job.runtime().cache();
    const ChunkKey key{layout.cacheOwner, site.number};
    Block block;
    if (!layout.remote && mayBypassCache(key, job) && isOnlyVisit(key, taken, elementCount(site.shape)))
        cache.withMemory(encoded.bytes, job, [&] { block = encoded.decode(job); });
    else
        block = cache.get(key, encoded.bytes, job, [&] { return encoded.decode(job); });
    // A stack shares the chunks of its steps, which lack its first axis.
    if (block.shape.size() + 1 == site.shape.size() && site.shape[0] == 1)
        block.shape.insert(block.shape.begin(), 1);
    requireFits(block.dtype, block.shape, dtype, site.shape);
    return block;
}

Contribution readChunk(DType dtype, const Chunked& layout, const Box& wanted, Job& job) {
    const Site site(layout, wanted);
    const Shape shape = shapeOf(wanted);
    return within(site.place(), [&]() -> Contribution {
        const Chunk chunk = layout.chunkAt(site.position, job);
        if (const auto* absent = std::get_if<AbsentChunk>(&chunk))
            return {absent->fill, 0, Shape(wanted.size(), 0)};
        if (const auto* nested = std::get_if<ArrayPtr>(&chunk)) {
            requireFits((*nested)->dtype, (*nested)->shape, dtype, site.shape);
            return {readBox(**nested, site.inside, job), 0, rowMajorStrides(shape)};
        }
        return fromBlock(
            decodeChunk(dtype, layout, site, std::get<EncodedChunk>(chunk), elementCount(shape), job),
            site.inside);
    });
}

ArrayPtr arrayOfFill(DType dtype, const Shape& shape, const AbsentChunk& absent) {
    Chunked layout{rowMajorGrid(shape, INT64_MAX), [absent](const Index&, Job&) -> Chunk { return absent; }};
    return std::make_shared<const Array>(Array{.dtype = dtype, .shape = shape, .layout = std::move(layout)});
}

/// Numbers bypass the cache, where they would count a second time.
ArrayPtr arrayOfDecoded(const Block& block) {
    if (block.dtype == DType::String)
        return arrayOf({}, block);
    const int64_t size = dtypeSize(block.dtype);
    return std::make_shared<const Array>(
        Array{.dtype = block.dtype,
              .shape = block.shape,
              .layout = Strided{memorySource(block.data), 0, rowMajorStrides(block.shape, size), size}});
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

std::vector<AxisCuts> chunksIn(const Chunked& layout, const Box& box) {
    std::vector<AxisCuts> touched(box.size());
    for (size_t axis = 0; axis < box.size(); ++axis)
        touched[axis] = layout.grid[axis].seenThrough(box[axis]);
    return touched;
}

Chunk describeChunk(const Chunked& layout, const Box& wanted, Job& job) {
    job.checkCancelled();
    const Site site(layout, wanted);
    return within(site.place(), [&] { return layout.chunkAt(site.position, job); });
}

OpenChunk openChunk(DType dtype, const Chunked& layout, const Box& wanted, Job& job) {
    const Site site(layout, wanted);
    const Chunk chunk = describeChunk(layout, wanted, job);
    const DType stored = layout.conversion ? layout.conversion->stored : dtype;
    ArrayPtr values = within(site.place(), [&] {
        if (const auto* absent = std::get_if<AbsentChunk>(&chunk))
            return arrayOfFill(stored, site.shape, *absent);
        if (const auto* encoded = std::get_if<EncodedChunk>(&chunk))
            return arrayOfDecoded(decodeChunk(stored, layout, site, *encoded, 0, job));
        const auto& nested = std::get<ArrayPtr>(chunk);
        requireFits(nested->dtype, nested->shape, stored, site.shape);
        return nested;
    });
    if (layout.conversion)
        values = std::make_shared<const Array>(converted(values, dtype, layout.conversion->apply));
    return {values, site.inside, site.place(), !std::holds_alternative<ArrayPtr>(chunk)};
}

std::optional<Block> fillOf(const Array& array, const Box& box, Job& job) {
    const auto* layout = std::get_if<Chunked>(&array.layout);
    if (!layout)
        return std::nullopt;
    const std::vector<AxisCuts> touched = chunksIn(*layout, box);
    std::optional<Block> fill;
    for (int64_t number = 0, count = elementCount(gridShape(touched)); number < count; ++number) {
        const Chunk chunk = describeChunk(*layout, cellOf(touched, number, box).box, job);
        const auto* absent = std::get_if<AbsentChunk>(&chunk);
        if (!absent || (fill && fill->data.text() != absent->fill.data.text()))
            return std::nullopt;
        fill = absent->fill;
    }
    return fill && layout->conversion ? layout->conversion->apply(*fill) : fill;
}

Block readChunked(DType dtype, const Chunked& layout, const Box& box, Job& job) {
    const std::vector<AxisCuts> touched = chunksIn(layout, box);
    const DType stored = layout.conversion ? layout.conversion->stored : dtype;
    Assembly assembly(stored, shapeOf(box));
    const auto readOne = [&](int64_t number) {
        const GridCell cell = cellOf(touched, number, box);
        assembly.place(readChunk(stored, layout, cell.box, job), cell.origin, shapeOf(cell.box));
    };
    job.forEach(elementCount(gridShape(touched)), readOne,
                layout.remote ? Workload::Waiting : Workload::Decoding);
    return layout.conversion ? layout.conversion->apply(assembly.finish()) : assembly.finish();
}

} // namespace tg
