#pragma once

#include "core/formats/vineyard/client/mapped_blob.h"
#include "core/formats/vineyard/client/spool.h"

namespace tg::vineyard {

/// The way to each blob, from the server that the user named. All arrays of a source share it.
class Cluster {
public:
    Cluster(Address home, InstanceId instance) : m_home(std::move(home)), m_instance(instance) {}

    const Address& home() const { return m_home; }
    Spool& spool() { return m_spool; }

    bool isHome(InstanceId instance) const { return instance == m_instance; }
    bool sharesMemoryWith(InstanceId instance) const { return m_home.isIpc() && isHome(instance); }
    ByteSourcePtr map(const BlobClaim& claim);
    /// Releases the blobs that cancelled and failed reads have left mapped.
    void releaseIdleBlobs(Job& job);

    /// Runs `work` on a connection to `instance`: our own server, or else one that it lists.
    void visit(InstanceId instance, const Job& job, const std::function<void(Connection&)>& work);

private:
    Address addressOf(InstanceId instance, const Job& job);
    Address askAddressOf(InstanceId instance, const Job& job) const;

    const Address m_home;
    const InstanceId m_instance;
    Spool m_spool;
    std::mutex m_mutex;
    std::vector<std::weak_ptr<const MappedBlob>> m_mapped;
    /// An instance keeps its address for life, and one that restarts gets a new id.
    std::map<InstanceId, Address> m_addresses;
};

using ClusterPtr = std::shared_ptr<Cluster>;

} // namespace tg::vineyard
