#pragma once

#include "core/formats/vineyard/client/cluster.h"

namespace tg::vineyard {

/// The most fetched bytes that one array keeps in memory. The cache needs the rest of its share.
int64_t memoryForBlobs(const Job& job);

/// A blob that comes over RPC, which can only send all of it. It is kept in the cache or the spool.
class RemoteBlob {
public:
    RemoteBlob(ClusterPtr cluster, BlobClaim claim, uint64_t array)
        : m_cluster(std::move(cluster)), m_claim(claim), m_key{array, newSerial()} {}
    ~RemoteBlob() { m_cluster->spool().remove(m_key); }
    RemoteBlob(const RemoteBlob&) = delete;
    RemoteBlob& operator=(const RemoteBlob&) = delete;

    /// Fetches it, unless it is kept. `neededAtOnce` counts it and the blobs that are read beside it.
    ByteSourcePtr bytes(int64_t neededAtOnce, Job& job);

private:
    int64_t askSize(const Job& job) const;
    void download(int64_t size, Job& job,
                  const std::function<void(Socket&, int64_t, int64_t)>& receive) const;
    Block intoMemory(int64_t size, Job& job) const;
    ByteSourcePtr intoSpool(int64_t size, Job& job) const;

    const ClusterPtr m_cluster;
    const BlobClaim m_claim;
    const Spool::Key m_key;
    const CacheOwner m_cacheOwner;
    Gate m_gate;
    std::optional<int64_t> m_size;
};

} // namespace tg::vineyard
