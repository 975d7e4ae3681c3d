#include "core/formats/vineyard/client/cluster.h"

#include "core/text/text.h"

namespace tg::vineyard {

ByteSourcePtr Cluster::map(const BlobClaim& claim) {
    auto blob = std::make_shared<const MappedBlob>(m_home, claim);
    const std::scoped_lock lock(m_mutex);
    m_mapped.push_back(blob);
    return blob;
}

void Cluster::releaseIdleBlobs(Job& job) {
    std::unique_lock lock(m_mutex);
    std::erase_if(m_mapped, [](const auto& blob) { return blob.expired(); });
    const auto blobs = m_mapped;
    lock.unlock();
    for (const auto& known : blobs) {
        if (const auto blob = known.lock()) // It keeps any failure for its own readers.
            capture([&] { blob->verify(job); });
    }
}

Address Cluster::addressOf(InstanceId instance, const Job& job) {
    std::unique_lock lock(m_mutex);
    if (!m_addresses.contains(instance)) {
        lock.unlock();
        Address address = askAddressOf(instance, job);
        lock.lock();
        m_addresses[instance] = std::move(address);
    }
    return m_addresses[instance];
}

Address Cluster::askAddressOf(InstanceId instance, const Job& job) const {
    const Json reply = Connection(m_home, job).ask("cluster_meta", {}, job);
    const std::optional<Json> listed = reply.at("meta").find(fmt::format("i{}", instance));
    if (!listed)
        fail(ErrorKind::Damaged, "its values are on instance {}, which has left the cluster", instance);
    // A server without RPC lists the port 0.
    const Result<Address> address = attempt([&] { return Address::parse(listed->textAt("rpc_endpoint")); });
    if (!address || address->isIpc())
        fail(ErrorKind::Io, "its values are on instance {}, which has no RPC port", instance);
    return *address;
}

void Cluster::visit(InstanceId instance, const Job& job, const std::function<void(Connection&)>& work) {
    const Address address = isHome(instance) ? m_home : addressOf(instance, job);
    within(fmt::format("instance {} at {}", instance, printable(address.location().text())), [&] {
        Connection connection(address, job);
        if (connection.instance() != instance)
            fail(ErrorKind::Changed, "instance {} answers there now", connection.instance());
        work(connection);
    });
}

} // namespace tg::vineyard
