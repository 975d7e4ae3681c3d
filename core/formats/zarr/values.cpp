#include "core/formats/zarr/values.h"

#include "core/engine/direct_decoder.h"
#include "core/engine/strided_copy.h"
#include "core/engine/strided_reader.h"
#include "core/io/codecs/blosc_frame.h"
#include "core/work/runtime.h"

#include <QtEndian>

#include <algorithm>
#include <numeric>

namespace tg::zarr {
namespace {

/// Beyond this, a chunk that is stored as it is gets read in part.
constexpr int64_t largeChunk = 8 * MiB;

/// A count, and then each string after its length.
Block stringsIn(const Bytes& bytes, const Packing& packing) {
    std::string_view rest = bytes.text();
    const auto take = [&](size_t length) {
        if (length > rest.size())
            fail(ErrorKind::Truncated, "it is truncated: its strings need more than its {} bytes",
                 bytes.size());
        return std::exchange(rest, rest.substr(length)).substr(0, length);
    };
    const auto takeNumber = [&] { return qFromLittleEndian<quint32>(take(4).data()); };
    const int64_t count = takeNumber();
    if (count != elementCount(packing.shape))
        fail(ErrorKind::Damaged, "it is damaged: it holds {} strings, where {} belong", count,
             elementCount(packing.shape));
    std::vector<std::string_view> stored;
    while (std::ssize(stored) < count)
        stored.push_back(take(takeNumber()));
    if (std::ranges::is_sorted(packing.order))
        return Block::ofStrings(packing.shape, stored);
    const Shape strides = packing.strides(1);
    std::vector<std::string_view> strings(count);
    for (int64_t i = 0; i < count; ++i)
        strings[i] = stored[std::inner_product(strides.begin(), strides.end(),
                                               unravel(i, packing.shape).begin(), int64_t{0})];
    return Block::ofStrings(packing.shape, strings);
}

class ColumnChunks {
public:
    ColumnChunks(std::shared_ptr<const Values> values, const Column& column, Packing packing)
        : m_values(std::move(values)), m_chunks(m_values->chunks), m_packing(std::move(packing)),
          m_column(column), m_dtype(std::get<NumpyItemType>(column.type).dtype), m_shape(m_packing.shape),
          m_bytes(checkedMultiply(elementCount(m_shape), m_values->item.size)) {
        m_shape.insert(m_shape.end(), column.shape.begin(), column.shape.end());
    }

    /// `self` keeps this alive for the decoding.
    Chunk at(Index position, const std::shared_ptr<const ColumnChunks>& self, Job& job) const {
        position.resize(m_packing.shape.size());
        const bool readsInPart = m_packing.codecs.empty() && m_bytes > largeChunk;
        if (m_chunks.opensCheaply() || readsInPart) {
            const ByteSourcePtr stored = m_chunks.open(position, job);
            if (!stored && m_column.shape.empty())
                return AbsentChunk{filled(Shape(m_shape.size(), 1), job)};
            if (!stored)
                return arrayOver(fillLayout());
            if (readsInPart) {
                Packing::requireSize(stored->size(job), m_bytes);
                return arrayOver(layoutIn(stored));
            }
        }
        // The stored bytes take room beside the decoded ones, but do not count against the limit.
        constexpr int64_t bytesPerString = 64;
        const int64_t each = m_dtype == DType::String ? bytesPerString : 0;
        const int64_t needed =
            2 * std::min(m_bytes, limits::chunkBytes) + each * std::min(elementCount(m_shape), GiB);
        EncodedChunk chunk{std::max(m_bytes, std::min(needed, limits::chunkBytes)),
                           std::bind_front(&ColumnChunks::decode, self, position)};
        if (m_dtype != DType::String && m_values->item.columns.size() == 1)
            chunk.decode = DirectDecoder{m_dtype, m_shape, std::move(chunk.decode),
                                         std::bind_front(&ColumnChunks::decodePart, self, position)};
        return chunk;
    }

    std::optional<StoredParts> list(int64_t most, Job& job) const {
        std::optional<StoredParts> parts = m_column.shape.empty() ? m_chunks.list(most, job) : std::nullopt;
        if (parts)
            parts->fill = filled(Shape(m_shape.size(), 1), job);
        return parts;
    }

private:
    bool hasLengths() const { return !m_packing.stringCodec.empty(); }

    Strided layoutIn(ByteSourcePtr items) const {
        return m_column.within({std::move(items), 0, m_packing.strides(m_values->item.size)});
    }

    Strided fillLayout() const {
        return m_column.within({memorySource(m_values->fill), 0, Shape(m_packing.shape.size(), 0)});
    }

    ArrayPtr arrayOver(Strided layout) const {
        return std::make_shared<const Array>(
            Array{.name = "chunk", .dtype = m_dtype, .shape = m_shape, .layout = std::move(layout)});
    }

    Block filled(const Shape& shape, Job& job) const {
        if (hasLengths())
            return Block::ofStrings(shape, std::vector(elementCount(shape), m_values->fill.text()));
        return readStrided(m_dtype, fillLayout(), wholeBox(shape), job);
    }

    /// Of no shape if the chunk is absent.
    Block items(const Index& position, Job& job) const {
        const std::optional<Bytes> stored = m_chunks.read(position, job);
        if (!stored)
            return {.shape = {}};
        const Bytes bytes = m_packing.decode(*stored, hasLengths() ? std::nullopt : Size(m_bytes));
        return {DType::UInt8, {bytes.size()}, bytes};
    }

    Block decode(const Index& position, Job& job) const {
        const auto read = [&] { return items(position, job); };
        // The fields of a record share one decoding.
        const Block all = m_values->item.columns.size() > 1
                              ? job.runtime().cache().get({m_values->cacheOwner, m_chunks.numberOf(position)},
                                                          m_bytes, job, read)
                              : read();
        if (all.shape.empty())
            return filled(m_shape, job);
        if (hasLengths())
            return stringsIn(all.data, m_packing);
        return readStrided(m_dtype, layoutIn(memorySource(all.data)), wholeBox(m_shape), job);
    }

    Block decodePart(const Index& position, const Box& box, std::span<uint8_t> destination, Job& job) const {
        const std::optional<Bytes> stored = m_chunks.read(position, job);
        if (!stored)
            return filled(shapeOf(box), job);
        const bool isSliver = elementCount(shapeOf(box)) * dtypeSize(m_dtype) <= m_bytes / 512;
        const bool isOnlyBlosc =
            m_packing.codecs.size() == 1 && m_packing.codecs[0].name.starts_with("blosc");
        ByteSourcePtr bytes = isSliver && isOnlyBlosc ? bloscSource(*stored, m_bytes) : nullptr;
        if (!bytes)
            bytes = memorySource(m_packing.decode(*stored, m_bytes, destination));
        Block part = readStrided(m_dtype, layoutIn(std::move(bytes)), box, job);
        // A view would keep the whole chunk in memory, where the budget does not count it.
        if (destination.empty() && part.data.size() < m_bytes / 2)
            part.data = copyOf(part.data);
        return part;
    }

    std::shared_ptr<const Values> m_values;
    const Chunks& m_chunks;
    Packing m_packing;
    Column m_column;
    DType m_dtype;
    Shape m_shape;   ///< Of a chunk, with the column's own axes.
    int64_t m_bytes; ///< Of a chunk's whole items.
};

} // namespace

Chunked columnLayout(const std::shared_ptr<const Values>& values, const Shape& shape, const Column& column) {
    Chunked layout{.remote = values->chunks.isRemote()};
    for (size_t axis = 0; axis < shape.size(); ++axis)
        layout.grid.push_back(values->chunks.cutsAlong(axis));
    for (const int64_t length : column.shape)
        layout.grid.push_back(AxisCuts::every(length, length));
    const auto even = std::make_shared<const ColumnChunks>(values, column, values->chunks.packing());
    const auto chunkAt = [values, column, even](const Index& position, Job& job) {
        const auto chunks =
            values->chunks.areUneven()
                ? std::make_shared<const ColumnChunks>(values, column, values->chunks.packingAt(position))
                : even;
        return chunks->at(position, chunks, job);
    };
    layout.chunkAt = ListedChunks{chunkAt, std::bind_front(&ColumnChunks::list, even)};
    return layout;
}

} // namespace tg::zarr
