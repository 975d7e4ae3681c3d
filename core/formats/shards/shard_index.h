#pragma once

#include "core/array/array.h"
#include "core/io/bytes/byte_source.h"

namespace tg {

/// A file such as model.safetensors.index.json.
struct ShardIndex {
    /// Each tensor's name, and the file name of its shard, which has not been checked.
    std::vector<std::pair<std::string, std::string>> shardOfTensor;
    Attributes metadata;
};

/// `head` is the start of `file`.
bool looksLikeShardIndex(std::string_view head, const ByteSource& file, Job& job);

ShardIndex readShardIndex(const ByteSource& file, Job& job);

} // namespace tg
