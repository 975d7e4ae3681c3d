#pragma once

#include "core/formats/zarr/chunks.h"
#include "core/source/listed_source.h"

namespace tg::zarr {

/// Adds the array that `node` describes, or its fields and their table. If the metadata does not serve,
/// the array is listed with the reason.
void listArray(Listing& listing, const Node& node, std::string name, Origin origin,
               const StoreContext& context);

/// The PythonRecipe for an array of plain items, whose key is its path in the store.
bool loadWithZarr(PythonLoader& loader);

/// Adds the lines that reach the store, and gives its expression. Empty if the store was opened by one of its
/// metadata files.
std::string openStoreInPython(PythonLoader& loader);

/// A group on a server, without consolidated metadata. It finds arrays by name, and whatever asks for
/// a list of them is told why there is none.
SourcePtr unlistedGroup(Node group, StoreContext context);

} // namespace tg::zarr
