#pragma once

#include "core/formats/numpy/npy.h"
#include "core/formats/vineyard/client/blob.h"

namespace tg::vineyard {

/// Strings that are kept as Arrow keeps them.
struct ArrowStrings {
    /// Their places in Tensor::blobs. The last is there only if some strings are missing.
    enum Blob { Offsets, Characters, Validity };

    int64_t first = 0;
    int64_t missing = 0;
};

/// What the metadata says of a tensor on one instance.
struct Tensor {
    ObjectId id = 0;
    NumpyItemType item{};
    Shape shape;
    Index partitionIndex;
    /// One with the packed items, unless there are `strings`.
    std::vector<BlobClaim> blobs;
    std::optional<ArrowStrings> strings;
    /// For `strings`, this is the writer's word.
    int64_t bytes = 0;

    /// Unreadable if the object is valid, but no tensor that we read. Throws if it is damaged.
    static std::variant<Tensor, Unreadable> parse(const Json& object);

    InstanceId instance() const { return blobs.front().instance; }
    /// Its values, given the bytes of each of its `blobs`. Decoded strings are cached under `cacheOwner`.
    Array over(const std::vector<ByteSourcePtr>& sources, const CacheOwner& cacheOwner) const;
};

/// Cuts a tensor of Arrow's strings into chunks of consecutive ones. A missing string reads as empty.
Chunked stringRuns(const Tensor& tensor, const std::vector<ByteSourcePtr>& sources,
                   const CacheOwner& cacheOwner);

} // namespace tg::vineyard
