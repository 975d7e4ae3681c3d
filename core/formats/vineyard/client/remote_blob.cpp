#include "core/formats/vineyard/client/remote_blob.h"

#include "core/work/runtime.h"

namespace tg::vineyard {
namespace {

constexpr int64_t piece = 1 * MiB;

} // namespace

int64_t memoryForBlobs(const Job& job) {
    return job.runtime().memoryBudget() / 2;
}

ByteSourcePtr RemoteBlob::bytes(int64_t neededAtOnce, Job& job) {
    const int64_t size = m_gate.pass(job, [&] {
        if (!m_size)
            m_size = askSize(job);
        return *m_size;
    });
    if (std::max(size, neededAtOnce) <= memoryForBlobs(job))
        return memorySource(job.runtime()
                                .cache()
                                .get({m_cacheOwner, 0}, size, job, [&] { return intoMemory(size, job); })
                                .data);
    return m_gate.pass(job, [&] {
        const ByteSourcePtr kept = m_cluster->spool().find(m_key);
        return kept ? kept : intoSpool(size, job);
    });
}

int64_t RemoteBlob::askSize(const Job& job) const {
    int64_t size = 0;
    m_cluster->visit(m_claim.instance, job,
                     [&](Connection& connection) { size = storedSize(m_claim.id, connection, job); });
    m_claim.requireSize(size);
    return m_claim.bytes.value_or(size);
}

/// Has `receive` take each piece, by offset and length, from the socket.
void RemoteBlob::download(int64_t size, Job& job,
                          const std::function<void(Socket&, int64_t, int64_t)>& receive) const {
    int64_t done = 0;
    job.expectBytes(size);
    const auto forgetTheRest = qScopeGuard([&] { job.expectBytes(done - size); });
    m_cluster->visit(m_claim.instance, job, [&](Connection& connection) {
        const JsonMembers request{{"num", "1"}, {"0", std::to_string(m_claim.id)}};
        if (Payload::of(m_claim, connection.ask("get_remote_buffers_request", request, job)).size < size)
            fail(ErrorKind::Changed, "its blob has shrunk");
        while (done < size) {
            job.checkCancelled();
            const int64_t length = std::min(piece, size - done);
            receive(connection.socket(), done, length);
            done += length;
            job.advanceBytes(length);
        }
    });
    // A blob that is dropped while it is sent goes on as whatever takes its memory.
    askSize(job);
}

Block RemoteBlob::intoMemory(int64_t size, Job& job) const {
    Block block = Block::allocate(DType::UInt8, {size});
    download(size, job, [&](Socket& socket, int64_t offset, int64_t length) {
        socket.receive(block.data.writable().subspan(offset, length), job);
    });
    return block;
}

ByteSourcePtr RemoteBlob::intoSpool(int64_t size, Job& job) const {
    return m_cluster->spool().add(m_key, size, [&](const Spool::Write& write) {
        Bytes buffer = Bytes::allocate(std::min(piece, size));
        download(size, job, [&](Socket& socket, int64_t, int64_t length) {
            socket.receive(buffer.writable().first(length), job);
            write(buffer.writable().first(length));
        });
    });
}

} // namespace tg::vineyard
