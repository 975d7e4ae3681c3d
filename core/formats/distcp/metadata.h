#pragma once

#include "core/formats/pytorch/tensors/storages.h"

namespace tg::distcp {

/// Where a shard of a tensor, or all of any other item, is stored.
struct Extent {
    std::string file;
    /// The item and the place in it that it was saved as.
    std::string name;
    Index origin;
    int64_t offset = 0;
    int64_t length = 0;
    /// The stream extensions that its bytes went through, such as "stream.zstd/1".
    std::vector<std::string> transforms;
};

struct Shard {
    Index origin;
    Shape shape;
    /// Nothing if the metadata does not say.
    std::optional<Extent> extent;
};

/// An entry of the flattened state dict.
struct Item {
    std::string name;
    /// Empty unless it is a tensor. Any other value is one shard, without a shape.
    std::string dtype;
    Shape shape;
    std::vector<Shard> shards;
    std::optional<Error> problem;
};

bool looksLikeMetadata(std::string_view head);

/// Sizes are not negative, and shards have their tensor's rank. Nothing else has been checked.
std::vector<Item> readMetadata(const ByteSourcePtr& file, Job& job);

} // namespace tg::distcp
