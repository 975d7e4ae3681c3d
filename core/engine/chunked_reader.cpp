#include "core/engine/chunked_reader.h"

#include "core/array/axis_cuts.h"
#include "core/engine/computed_layout.h"
#include "core/engine/direct_decoder.h"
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
bool isOnlyVisit(const ChunkKey& key, int64_t taken, int64_t all) {
    static std::array<std::atomic<size_t>, 1 << 14> slivered;
    if (taken == 0 || all < 64 * KiB || taken > all / 512)
        return taken == all;
    const size_t hash = qHashMulti(0, key.owner, key.number);
    return slivered[hash % slivered.size()].exchange(hash) != hash;
}

/// Whether a chunk is decoded outside the cache. `taken` is how many of its values are wanted, or 0 if that
/// is not known.
bool bypassesCache(const Chunked& layout, const Site& site, const EncodedChunk& encoded, int64_t taken,
                   const Job& job) {
    if (encoded.bytes > limits::chunkBytes)
        fail(ErrorKind::OverLimit, "its {} bytes are over the limit of 2 GiB for one chunk", encoded.bytes);
    const ChunkKey key{layout.cacheOwner, site.number};
    return !layout.remote && mayBypassCache(key, job) && isOnlyVisit(key, taken, elementCount(site.shape));
}

Block decodeChunk(DType dtype, const Chunked& layout, const Site& site, const EncodedChunk& encoded,
                  bool isUncached, Job& job) {
    ChunkCache& cache = job.runtime().cache();
    Block block;
    if (isUncached)
        cache.withMemory(encoded.bytes, job, [&] { block = encoded.decode(job); });
    else
        block = cache.get({layout.cacheOwner, site.number}, encoded.bytes, job,
                          [&] { return encoded.decode(job); });
    // A stack shares the chunks of its steps, which lack its first axis.
    if (block.shape.size() + 1 == site.shape.size() && site.shape[0] == 1)
        block.shape.insert(block.shape.begin(), 1);
    requireFits(block.dtype, block.shape, dtype, site.shape);
    return block;
}

/// See DirectDecoder for `destination`.
Contribution readChunk(DType dtype, const Chunked& layout, const Box& wanted, std::span<uint8_t> destination,
                       Job& job) {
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
        const auto& encoded = std::get<EncodedChunk>(chunk);
        const bool isUncached = bypassesCache(layout, site, encoded, elementCount(shape), job);
        const auto* direct = encoded.decode.target<DirectDecoder>();
        if (!isUncached || !direct || direct->shape.size() != wanted.size())
            return fromBlock(decodeChunk(dtype, layout, site, encoded, isUncached, job), site.inside);
        requireFits(direct->dtype, direct->shape, dtype, site.shape);
        Contribution part{Block{}, 0, rowMajorStrides(shape)};
        job.runtime().cache().withMemory(encoded.bytes, job,
                                         [&] { part.block = direct->part(site.inside, destination, job); });
        return part;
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

    /// The memory of a cell if that is all in one piece, or else nothing.
    std::span<uint8_t> memoryOf(const Index& origin, const Shape& shape) {
        const int64_t count = elementCount(shape);
        int64_t span = 1;
        for (size_t axis = 0; axis < shape.size(); ++axis)
            span += (shape[axis] - 1) * m_strides[axis];
        if (span != count || m_result.dtype == DType::String)
            return {};
        const int64_t first = std::inner_product(origin.begin(), origin.end(), m_strides.begin(), int64_t{0});
        const int64_t size = dtypeSize(m_result.dtype);
        return m_result.data.writable().subspan(first * size, count * size);
    }

    void place(const Contribution& part, const Index& origin, const Shape& shape) {
        const int64_t first = std::inner_product(origin.begin(), origin.end(), m_strides.begin(), int64_t{0});
        if (m_result.dtype == DType::String)
            return placeStrings(part, first, shape);
        const int64_t size = dtypeSize(m_result.dtype);
        if (part.block.data.data() == m_result.data.data() + first * size) // It was decoded in its place.
            return;
        std::vector<CopyAxis> loops(shape.size());
        for (size_t axis = 0; axis < shape.size(); ++axis)
            loops[axis] = {shape[axis], part.strides[axis] * size, m_strides[axis] * size};
        copyStrided(part.block.data.data() + part.first * size,
                    m_result.data.writable().data() + first * size, std::move(loops), size);
    }

    Block finish() const {
        if (m_result.dtype != DType::String)
            return m_result;
        return Block::ofStrings(m_result.shape, m_strings);
    }

private:
    void placeStrings(const Contribution& part, int64_t first, const Shape& shape) {
        const auto forEachString = [&](const auto& visit) {
            const int64_t length = shape.empty() ? 1 : shape.back(),
                          step = shape.empty() ? 0 : part.strides.back();
            for (int64_t done = 0, count = elementCount(shape); done < count; done += length) {
                const Index at = unravel(done, shape);
                const int64_t to = std::inner_product(at.begin(), at.end(), m_strides.begin(), first);
                const int64_t from =
                    std::inner_product(at.begin(), at.end(), part.strides.begin(), part.first);
                for (int64_t i = 0; i < length; ++i)
                    visit(m_strings[to + i], from + i * step);
            }
        };
        int64_t bytes = 0;
        forEachString([&](std::string_view& text, int64_t from) {
            text = part.block.stringAt(from);
            bytes += std::ssize(text);
        });
        // Keeping each chunk for a few of its strings would break the budget.
        Bytes owner = part.block.data;
        if (2 * bytes < owner.size()) {
            owner = Bytes::allocate(bytes);
            auto* out = reinterpret_cast<char*>(owner.writable().data());
            forEachString([&](std::string_view& text, int64_t) {
                text = {out, text.copy(out, text.size())};
                out += text.size();
            });
        }
        const std::scoped_lock lock(m_mutex);
        m_owners.push_back(std::move(owner));
    }

    Block m_result;
    Shape m_strides;
    std::vector<std::string_view> m_strings;
    std::mutex m_mutex;
    std::vector<Bytes> m_owners; ///< Of the strings' text.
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
            return arrayOfDecoded(decodeChunk(stored, layout, site, *encoded,
                                              bypassesCache(layout, site, *encoded, 0, job), job));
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
    const Shape shape = shapeOf(box);
    const int64_t count = elementCount(gridShape(touched));
    const int64_t bytes = checkedMultiply(elementCount(shape), dtypeSize(stored));
    const auto convert = [&](const Block& block) {
        return layout.conversion ? layout.conversion->apply(block) : block;
    };
    std::optional<Contribution> only;
    if (count == 1 && !layout.remote) {
        job.checkCancelled();
        only = readChunk(stored, layout, box, {}, job);
        // All of one chunk needs no copy.
        if (only->block.shape == shape && only->first == 0 && only->strides == rowMajorStrides(shape) &&
            stored != DType::String)
            return convert({stored, shape, only->block.data.part(0, bytes)});
    }
    Assembly assembly(stored, shape);
    // Two threads that first touch the same huge page would both clear one, so each takes a long run.
    const int64_t runs =
        std::max<int64_t>(bytes / (4 * MiB), 16 * int64_t{job.runtime().decoders().threads()});
    const int64_t run = layout.remote || bytes < 32 * MiB ? 1 : divideUp(count, runs);
    const auto readRun = [&](int64_t task) {
        for (int64_t number = task * run; number < std::min(count, (task + 1) * run); ++number) {
            job.checkCancelled();
            const GridCell cell = cellOf(touched, number, box);
            const Shape cellShape = shapeOf(cell.box);
            assembly.place(
                only ? *only
                     : readChunk(stored, layout, cell.box, assembly.memoryOf(cell.origin, cellShape), job),
                cell.origin, cellShape);
        }
    };
    job.forEach(divideUp(count, run), readRun, layout.remote ? Workload::Waiting : Workload::Decoding);
    return convert(assembly.finish());
}

} // namespace tg
