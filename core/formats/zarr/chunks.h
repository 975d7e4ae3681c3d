#pragma once

#include "core/engine/stored_parts.h"
#include "core/formats/zarr/chunk_files.h"
#include "core/formats/zarr/codecs/pipeline.h"

namespace tg::zarr {

class OpenShards;

/// The store and the cache of open shards, which all the arrays of one source share.
struct StoreContext {
    StoreContext(StorePtr files, bool remote);

    StorePtr store;
    bool isRemote; ///< Also for a zip on a server.
    std::shared_ptr<OpenShards> shards;
};

/// Finds the stored bytes of an array's chunks, be they in files of their own or in shards.
class Chunks {
public:
    Chunks(StoreContext context, const Node& array, Shape shape, Pipeline pipeline);

    const Packing& packing() const { return m_pipeline.chunk; }
    /// Whether `packing` has another shape at each position, which `packingAt` gives.
    bool areUneven() const { return m_pipeline.shardings.empty() && !m_pipeline.uneven.empty(); }
    Packing packingAt(const Index& position) const;
    AxisCuts cutsAlong(size_t axis) const {
        return m_pipeline.cutsAt(m_pipeline.shardings.size(), axis, m_shape[axis]);
    }
    Shape grid() const { return gridAt(m_pipeline.shardings.size()); }
    int64_t numberOf(const Index& position) const { return numberAt(m_pipeline.shardings.size(), position); }
    bool isRemote() const { return m_context.isRemote; }
    /// Whether `open` is worth its cost for learning only if a chunk is there.
    bool opensCheaply() const { return !isRemote() || !m_pipeline.shardings.empty(); }

    /// Both give nothing for an absent chunk.
    ByteSourcePtr open(const Index& position, Job& job) const {
        return openAt(m_pipeline.shardings.size(), position, job);
    }
    std::optional<Bytes> read(const Index& position, Job& job) const;

    /// The files of chunks or shards, without the fill. See ListedChunks.
    std::optional<StoredParts> list(int64_t most, Job& job) const;
    /// How many are absent.
    Attributes survey(Job& job) const;

    struct Shard {
        ByteSourcePtr bytes; ///< Null if it is absent.
        Block index;
    };

private:
    Shape gridAt(size_t level) const;
    /// The positions, at the next level, of the boxes that a shard has room for.
    Box roomIn(size_t level, const Index& position) const;
    int64_t numberAt(size_t level, const Index& position) const;
    ByteSourcePtr openAt(size_t level, const Index& position, Job& job) const;
    Shard shardAt(size_t level, const Index& position, Job& job) const;
    Shard readShard(size_t level, const Index& position, Job& job) const;
    int64_t countInside(size_t level, const Index& position, Job& job) const;

    StoreContext m_context;
    ChunkFiles m_files;
    Shape m_shape;
    Pipeline m_pipeline;
    std::vector<CacheOwner> m_cacheOwners; ///< For each level of shards.
};

} // namespace tg::zarr
