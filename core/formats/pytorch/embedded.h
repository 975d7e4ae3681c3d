#pragma once

#include "core/io/bytes/byte_source.h"
#include "core/source/listed_source.h"

// Files that lie inside a checkpoint: in a pickle's bytes, an archive's member or a range of a shard.
namespace tg::pytorch {

/// For arrays that torch.load does not reach, so that "Copy as Python" exports them.
void dropRecipes(Listing& listing);

/// What such a file holds, or nothing if the bytes are no file that we know. A damaged one is an
/// Unreadable array. `depth` is that of the file around it.
std::optional<Listing> listEmbedded(const ByteSourcePtr& bytes, int depth, Job& job);

/// The same, where any other bytes are one array of uint8.
Listing listEmbeddedOrBytes(const ByteSourcePtr& bytes, int depth, Job& job);

/// Puts `prefix` before every name.
Listing prefixed(Listing listing, const std::string& prefix);

/// Makes a group of it, unless it is one array or one value, which takes the name itself.
Listing named(Listing listing, const std::string& name);

} // namespace tg::pytorch
