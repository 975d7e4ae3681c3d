#pragma once

#include "core/formats/format.h"
#include "core/formats/shards/shard_index.h"
#include "core/source/listed_source.h"

namespace tg {

/// The tensors of the shards in `input.store`. A shard that does not open spoils only its own.
Listing listSharded(const Input& input, const std::string& indexKey, const ShardIndex& index, Job& job);

/// The tensors of a model that is one file in `input.store`.
Listing listWhole(const Input& input, const std::string& key, Job& job);

/// A file that gives a model's tensors.
struct Weights {
    std::string key;
    bool isIndex = false;
};

/// What Hugging Face's libraries could load from a folder or zip, best first. Any after the first are
/// the same model saved in another way. Empty if it is not a model's folder, or holds several models.
std::vector<Weights> weightsIn(const Store& store, Job& job);

} // namespace tg
