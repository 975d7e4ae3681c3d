#include "core/formats/vineyard/client/mapped_blob.h"

#include "core/io/bytes/file_source.h"
#include "core/os/memory.h"

namespace tg::vineyard {
namespace {

Payload askFor(const BlobClaim& claim, Connection& connection, const Job& job) {
    return Payload::of(claim,
                       connection.ask("get_buffers_request", {{"ids", fmt::format("[{}]", claim.id)}}, job));
}

bool isSpilled(ObjectId blob, Connection& connection, const Job& job) {
    return connection.ask("is_spilled_request", {{"id", std::to_string(blob)}}, job).textAt("is_spilled") ==
           "true";
}

Bytes mapReadOnly(const os::Descriptor& memory, const Payload& payload) {
    // Touching a page beyond the end would raise SIGBUS. The server never shrinks this file, and
    // it outlives the server while it is mapped.
    const std::optional<os::FileStatus> status = os::statusOf(memory.number());
    if (!status || payload.size > status->size - payload.offset)
        fail(ErrorKind::Damaged, "the server places its blob outside the shared memory");
    const std::shared_ptr<const uint8_t> bytes =
        os::mapReadOnly(memory.number(), payload.offset, payload.size);
    if (!bytes)
        fail(ErrorKind::Io, "cannot map its blob: {}", systemReason(errno));
    return {bytes, bytes.get(), payload.size};
}

} // namespace

/// The server counts the blob as in use until the connection closes.
struct MappedBlob::Lease {
    Connection connection;
    Payload payload;
    Bytes bytes;
    /// A server that spills other blobs to bring this one back may go on counting it as spilled.
    bool isMisfiled = false;
};

ByteSourcePtr MappedBlob::mapped(Job& job) const {
    return m_gate.pass(job, [&] {
        if (m_loss)
            throw *m_loss;
        if (!m_lease) {
            Lease lease{Connection(m_server, job)};
            lease.payload = askFor(m_claim, lease.connection, job);
            if (lease.payload.size > 0)
                lease.bytes = mapReadOnly(lease.connection.socket().receiveDescriptor(job), lease.payload);
            lease.isMisfiled = isSpilled(m_claim.id, lease.connection, job);
            m_lease = std::make_shared<Lease>(std::move(lease));
        }
        return memorySource({m_lease, m_lease->bytes.data(), m_claim.bytes.value_or(m_lease->bytes.size())});
    });
}

int64_t MappedBlob::size(Job& job) const {
    return mapped(job)->size(job);
}

int64_t MappedBlob::readSome(int64_t offset, std::span<uint8_t> out, Job& job) const {
    return mapped(job)->readSome(offset, out, job);
}

Bytes MappedBlob::fetch(int64_t offset, int64_t length, Job& job) const {
    return mapped(job)->fetch(offset, length, job);
}

void MappedBlob::verify(Job& job) const {
    m_gate.pass(job, [&] {
        if (m_lease) {
            // Asked first: bytes that are still in use during the check need another.
            const bool isIdle = m_lease.use_count() == 1;
            const Result<Done> check = attempt([&] { requireInPlace(*m_lease, job); });
            if (!check)
                m_loss = check.error();
            if (isIdle || m_loss)
                m_lease.reset();
        }
        if (m_loss)
            throw *m_loss;
    });
}

void MappedBlob::requireInPlace(const Lease& lease, Job& job) const {
    // Not on the lease's connection, which a cancelled request would spoil for the other readers.
    Connection connection =
        within("the server was lost during the read", [&] { return Connection(m_server, job); });
    if (lease.isMisfiled) { // Asking where it is would bring it back a second time, and fail.
        storedSize(m_claim.id, connection, job);
        return;
    }
    if (isSpilled(m_claim.id, connection, job) || askFor(m_claim, connection, job) != lease.payload)
        fail(ErrorKind::Changed, "its blob was evicted from memory during the read; reload the source");
    if (lease.payload.size > 0) // Or the server would find the connection closed while it sends this.
        connection.socket().receiveDescriptor(job);
}

} // namespace tg::vineyard
