#pragma once

#include "core/io/stores/store.h"

namespace tg {

/// The key of the shard that the index at `indexKey` calls `name`.
std::string shardKey(const std::string& indexKey, const std::string& name);

/// Throws if `name` leads outside the folder, by itself or through a link. A link may lead to where the
/// index really lies, or to a blob of a Hugging Face cache. `store` may be null.
void requireInsideFolder(const Store* store, const std::string& indexKey, const std::string& name);

} // namespace tg
