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

} // namespace tg
