#pragma once

#include "core/formats/format.h"
#include "core/source/listed_source.h"

namespace tg {

/// The models in a folder or zip whose files mean something only together, at any depth: distributed
/// and unpacked checkpoints. Their files leave `keys`. The format is empty unless they decide the
/// folder's. It also reports shards that an index names and the folder lacks.
Listing listModelFolders(const Input& input, std::vector<std::string>& keys, Job& job);

} // namespace tg
