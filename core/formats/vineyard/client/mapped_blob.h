#pragma once

#include "core/formats/vineyard/client/blob.h"
#include "core/formats/vineyard/client/gate.h"
#include "core/io/bytes/byte_source.h"

namespace tg::vineyard {

/// A blob in the shared memory of a server on this machine. The first read maps it, read-only, and
/// `verify` releases it, so that the store is free to spill whatever nobody is reading.
///
/// The server frees a deleted blob at once, whoever holds it, and gives its memory to the next.
/// Ids never return, so bytes are good if the blob is still in its place after they were used.
class MappedBlob final : public ByteSource {
public:
    MappedBlob(Address server, BlobClaim claim) : m_server(std::move(server)), m_claim(claim) {}

    int64_t size(Job& job) const override;
    int64_t sizeBound() const override { return m_claim.bytes.value_or(INT64_MAX); }
    ReadHints hints() const override { return {.mergeGap = INT64_MAX, .inMemory = true, .revocable = true}; }
    int64_t readSome(int64_t offset, std::span<uint8_t> out, Job& job) const override;
    Bytes fetch(int64_t offset, int64_t length, Job& job) const override;
    void verify(Job& job) const override;

private:
    struct Lease;

    ByteSourcePtr mapped(Job& job) const;
    void requireInPlace(const Lease& lease, Job& job) const;

    const Address m_server;
    const BlobClaim m_claim;
    mutable Gate m_gate;
    mutable std::shared_ptr<Lease> m_lease;
    /// Kept, since other readers have yet to learn that their bytes were bad.
    mutable std::optional<Error> m_loss;
};

} // namespace tg::vineyard
