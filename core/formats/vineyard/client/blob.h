#pragma once

#include "core/formats/vineyard/client/connection.h"

namespace tg::vineyard {

/// A blob as a tensor's metadata describes it. Only its instance knows its true size.
struct BlobClaim {
    ObjectId id = emptyBlob;
    InstanceId instance = 0;
    /// How many of its bytes the tensor takes. Unknown for the characters of strings.
    std::optional<int64_t> bytes;
    bool mayBeLarger = false;

    /// Throws Damaged unless a blob of `actual` bytes agrees with the metadata.
    void requireSize(int64_t actual) const;
};

/// The server's description of a blob that it holds.
struct Payload {
    int64_t size = 0;
    // Where it lies in shared memory.
    int64_t file = -1;
    int64_t offset = 0;

    static Payload from(const Json& description);
    /// From the reply to a request for one blob, which it checks against the claim.
    static Payload of(const BlobClaim& claim, const Json& reply);
    bool operator==(const Payload&) const = default;
};

/// Asks without taking the blob into use. Throws Changed if it has been deleted.
int64_t storedSize(ObjectId blob, Connection& connection, const Job& job);

} // namespace tg::vineyard
