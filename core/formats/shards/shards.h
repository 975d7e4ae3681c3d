#pragma once

#include "core/formats/format.h"
#include "core/source/listed_source.h"

namespace tg {

extern const Format shardsFormat;

/// For models whose shards are listed as plain files: says which shards the indexes among `keys` name
/// and `store` lacks.
Listing checkShardIndexes(const Store& store, const std::vector<std::string>& keys, Job& job);

/// Whether the file at `key` is an index, and `store` has none of the shards that it names.
bool isIndexWithoutShards(const Store& store, const std::string& key, Job& job);

} // namespace tg
