#pragma once

#include "core/engine/stored_parts.h"
#include "core/formats/hdf5/column.h"
#include "core/formats/hdf5/pipeline.h"

#include <condition_variable>

namespace tg::hdf5 {

/// The chunks of one dataset. libhdf5 only says where each lies; we fetch and decode it.
class StoredChunks : public std::enable_shared_from_this<StoredChunks> {
public:
    explicit StoredChunks(std::shared_ptr<const Dataset> dataset);

    bool areDecodable() const { return canDecode(m_dataset->facts.filters()); }
    /// For a field that is plain.
    Chunked layoutOf(const Column& column) const;
    Attributes survey(Job& job) const;

private:
    Chunk chunkAt(const Column& column, const Index& position, Job& job) const;
    std::optional<StoredParts> list(const Column& column, int64_t most, Job& job) const;
    /// The numbers of the chunks to look up together with one, given the one that was wanted before it.
    Range batchAround(int64_t number, int64_t previous) const;
    wire::StoredChunk locate(int64_t number, Job& job) const;
    Bytes decodeItems(const wire::StoredChunk& stored, Job& job) const;

    std::shared_ptr<const Dataset> m_dataset;
    Shape m_chunkShape;
    Shape m_grid;
    int64_t m_chunkBytes;
    CacheOwner m_cacheOwner;
    mutable std::mutex m_mutex;
    mutable std::condition_variable m_answered;
    mutable bool m_isAsking = false;
    mutable int64_t m_lastLocated = 0;
    mutable std::map<int64_t, wire::StoredChunk> m_located;
};

} // namespace tg::hdf5
