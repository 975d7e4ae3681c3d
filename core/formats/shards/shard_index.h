#pragma once

#include "core/array/array.h"
#include "core/io/bytes/byte_source.h"
#include "core/io/stores/store.h"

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

/// The key of the shard that the index at `indexKey` calls `name`.
std::string shardKey(const std::string& indexKey, const std::string& name);

/// Throws if `name` leads outside the folder, by itself or through a link. A link may lead to where the
/// index really lies, or to a blob of a Hugging Face cache. `store` may be null.
void requireInsideFolder(const Store* store, const std::string& indexKey, const std::string& name, Job& job);

} // namespace tg
