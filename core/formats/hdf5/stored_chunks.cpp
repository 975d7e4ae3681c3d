#include "core/formats/hdf5/stored_chunks.h"

#include "core/engine/slicer.h"
#include "core/text/text.h"
#include "core/work/runtime.h"

#include <QScopeGuard>

namespace tg::hdf5 {
namespace {

/// One request to the helper takes as long as looking up about this many chunks.
constexpr int64_t chunksPerBatch = 32;
constexpr size_t mostChunksKept = 1 << 15;

} // namespace

StoredChunks::StoredChunks(std::shared_ptr<const Dataset> dataset)
    : m_dataset(std::move(dataset)), m_chunkShape(toShape(m_dataset->facts.chunk())),
      m_chunkBytes(checkedMultiply(elementCount(m_chunkShape), m_dataset->facts.item_size())) {
    const Shape& shape = m_dataset->shape;
    if (m_chunkShape.size() != shape.size() || m_chunkBytes <= 0)
        fail(ErrorKind::Damaged, "it is damaged: chunks of {} do not fit its shape {}",
             formatShape(m_chunkShape), formatShape(shape));
    for (size_t axis = 0; axis < shape.size(); ++axis)
        m_grid.push_back(divideUp(shape[axis], m_chunkShape[axis]));
}

Range StoredChunks::batchAround(int64_t number, int64_t previous) const {
    // A read that goes down a column wants the chunks below, and not those beside.
    const Index position = unravel(number, m_grid), before = unravel(previous, m_grid);
    const Shape strides = rowMajorStrides(m_grid);
    for (size_t axis = 0; axis < m_grid.size() && !m_dataset->file.bytes->hints().remote; ++axis) {
        const int64_t moved = position[axis] - before[axis], skipped = position[axis] % chunksPerBatch;
        if (strides[axis] > 1 && moved != 0 && std::abs(moved) <= 4 &&
            number - previous == moved * strides[axis])
            return {number - skipped * strides[axis], strides[axis],
                    std::min(chunksPerBatch, m_grid[axis] - position[axis] + skipped)};
    }
    const int64_t first = number - number % chunksPerBatch;
    return {first, 1, std::min(chunksPerBatch, elementCount(m_grid) - first)};
}

wire::StoredChunk StoredChunks::locate(int64_t number, Job& job) const {
    std::unique_lock lock(m_mutex);
    const int64_t previous = std::exchange(m_lastLocated, number);
    // Another worker's request is likely to bring this one too, and the helper takes one at a time.
    job.wait(m_answered, lock, [&] { return !m_isAsking || m_located.contains(number); });
    if (!m_located.contains(number)) {
        const Range batch = batchAround(number, previous);
        wire::Request request = requestTo(wire::Request::LOCATE, m_dataset->place);
        request.mutable_grid()->Add(m_grid.begin(), m_grid.end());
        request.add_start(batch.start);
        request.add_count(batch.count);
        request.add_count(batch.step);
        wire::Reply reply;
        {
            m_isAsking = true;
            lock.unlock();
            const auto letOthersOn = qScopeGuard([&] {
                lock.lock();
                m_isAsking = false;
                m_answered.notify_all();
            });
            reply = m_dataset->files->ask(request, job);
        }
        if (m_located.size() >= mostChunksKept)
            m_located.clear();
        for (int i = 0; i < batch.count; ++i)
            m_located[batch.at(i)] = reply.chunks().at(i);
    }
    const wire::StoredChunk& stored = m_located[number];
    if (stored.has_failure())
        throw printableError(stored.failure());
    return stored;
}

Bytes StoredChunks::decodeItems(const wire::StoredChunk& stored, Job& job) const {
    return decodeChunk(m_dataset->file.bytes->fetch(stored.offset(), stored.size(), job),
                       m_dataset->facts.filters(), stored.skipped_filters(), m_chunkBytes);
}

Chunk StoredChunks::chunkAt(const Column& column, const Index& position, Job& job) const {
    int64_t number = 0;
    for (size_t axis = 0; axis < m_grid.size(); ++axis)
        number = number * m_grid[axis] + position[axis];
    const wire::StoredChunk stored = locate(number, job);
    if (stored.size() == 0)
        return column.fill(m_chunkShape);

    const ByteSourcePtr& bytes = m_dataset->file.bytes;
    bytes->require(stored.offset(), stored.size(), "the chunk");
    const bool isWorthCaching = bytes->hints().sequential && m_chunkBytes <= 4 * MiB;
    if (m_dataset->facts.filters().empty() && stored.size() == m_chunkBytes && !isWorthCaching)
        return column.arrayIn(bytes, stored.offset(), m_chunkShape);

    const auto decode = [self = shared_from_this(), column, stored, number](Job& decoder) {
        if (column.fillsItem())
            return column.decode(self->decodeItems(stored, decoder), self->m_chunkShape);
        // The fields of a table share one decoding.
        const auto decodeAll = [&] { return Block{.data = self->decodeItems(stored, decoder)}; };
        const Block items = decoder.runtime().cache().get({self->m_cacheOwner, number}, self->m_chunkBytes,
                                                          decoder, decodeAll);
        const ArrayPtr values = column.arrayIn(memorySource(items.data), 0, self->m_chunkShape);
        return readUnverified(*values, wholeBox(values->shape), decoder);
    };
    // Each filter needs its input beside its output. Only the output counts against the limit.
    const int64_t room = std::min(2 * m_chunkBytes, limits::chunkBytes);
    return EncodedChunk{std::max(m_chunkBytes, room), decode};
}

std::optional<StoredParts> StoredChunks::list(const Column& column, int64_t most, Job& job) const {
    const Chunk fill = column.fill(m_chunkShape);
    StoredParts parts{column.gridOf(m_chunkShape)};
    if (!std::holds_alternative<AbsentChunk>(fill) || parts.grid.size() != m_grid.size())
        return std::nullopt;
    wire::Request request = requestTo(wire::Request::LIST_CHUNKS, m_dataset->place);
    request.mutable_grid()->Add(m_grid.begin(), m_grid.end());
    request.add_count(most);
    const wire::Reply reply = m_dataset->files->ask(request, job);
    if (reply.chunk_count() != reply.offsets_size())
        return std::nullopt;
    for (const int64_t number : reply.offsets())
        parts.positions.push_back(unravel(number, m_grid));
    parts.fill = std::get<AbsentChunk>(fill).fill;
    return parts;
}

Chunked StoredChunks::layoutOf(const Column& column) const {
    const auto self = shared_from_this();
    return {.grid = column.gridOf(m_chunkShape),
            .chunkAt = ListedChunks{std::bind_front(&StoredChunks::chunkAt, self, column),
                                    std::bind_front(&StoredChunks::list, self, column)},
            .remote = m_dataset->file.bytes->hints().remote};
}

Attributes StoredChunks::survey(Job& job) const {
    const wire::Reply reply = m_dataset->files->ask(requestTo(wire::Request::SURVEY, m_dataset->place), job);
    const int64_t total = elementCount(m_grid);
    return {{"stored", ByteCount{reply.size()}},
            {"absent chunks", ItemCount{std::max<int64_t>(0, total - reply.chunk_count()), total}}};
}

} // namespace tg::hdf5
