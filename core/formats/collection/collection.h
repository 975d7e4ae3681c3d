#pragma once

#include "core/formats/format.h"
#include "core/source/listed_source.h"

namespace tg {

/// Any folder or zip, as the arrays of the files in it. NumPy's .npz is the case of a zip of .npy
/// files, so a file's lone array takes the file's name, less ".npy".
extern const Format collectionFormat;

/// What `collectionFormat` lists, for a format that adds to it.
Listing listCollection(const Input& input, Job& job);

/// All that an open source lists, to be shown inside another.
Listing listingOf(const Source& source, Job& job);

/// Moves all of `part` but its format to the end of `whole`.
void append(Listing& whole, Listing part);

/// Only these files of `store`: those that a format leaves to the others.
StorePtr subsetOf(StorePtr store, std::vector<std::string> keys);

/// The models in a folder or zip whose files mean something only together, at any depth: distributed
/// and unpacked checkpoints. Their files leave `keys`. The format is empty unless they decide the
/// folder's. It also reports shards that an index names and the folder lacks.
Listing listModelFolders(const Input& input, std::vector<std::string>& keys, Job& job);

} // namespace tg
