#pragma once

#include "core/formats/format.h"
#include "core/source/listed_source.h"

// What torch.distributed.checkpoint writes: a folder of shards, and hidden metadata that places them.
namespace tg {

/// The metadata or a shard, opened as a file. A folder finds its checkpoints through `listModelFolders`.
extern const Format distcpFormat;

namespace distcp {

/// Lists the checkpoint in `folder`, if there is one. `keys` are the files that lie directly there, and
/// keeps those that are no part of it. `input.store` must reach hidden files.
std::optional<Listing> listFolder(const Input& input, const std::string& folder,
                                  std::vector<std::string>& keys, Job& job);

} // namespace distcp
} // namespace tg
