#pragma once

#include "core/formats/format.h"
#include "core/source/listed_source.h"

// What torch.distributed.checkpoint writes: a folder of shards, and hidden metadata that places them.
namespace tg {

/// The metadata, opened as a file. A folder finds its checkpoints through `listModelFolders`.
extern const Format distcpFormat;

namespace distcp {

/// Whether a file is named as a shard. Its content is just that of other formats, joined.
bool isShardName(std::string_view key);

/// Opens the checkpoint that a shard belongs to or, if there is none, the shard alone.
SourcePtr openAround(const StoredFile& shard, const StorePtr& store, const std::string& key, Job& job);

/// Lists the checkpoint in `folder`, if there is one. `keys` are the files that lie directly there, and
/// keeps those that are no part of it. `input.store` must reach hidden files.
std::optional<Listing> listFolder(const Input& input, const std::string& folder,
                                  std::vector<std::string>& keys, Job& job);

} // namespace distcp
} // namespace tg
