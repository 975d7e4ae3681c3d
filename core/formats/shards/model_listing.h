#pragma once

#include "core/formats/format.h"
#include "core/formats/shards/shard_index.h"
#include "core/source/listed_source.h"

namespace tg {

/// The tensors of the shards in `input.store`. A shard that does not open spoils only its own.
Listing listSharded(const Input& input, const std::string& indexKey, const ShardIndex& index, Job& job);

/// The tensors of a model that is one file in `input.store`.
Listing listWhole(const Input& input, const std::string& key, Job& job);

} // namespace tg
