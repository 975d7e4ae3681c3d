#pragma once

#include "core/formats/hdf5/files.h"

namespace tg::hdf5 {

/// A dataset as one array or, if it is compound, as the table of its fields. `like` gives the name, and
/// what is known already. A fault makes it, or a field, Unreadable.
ArrayPtr arrayOfDataset(const FilesPtr& files, const wire::Object& object, Array like, Job& job);

/// For the array of one field of a dataset, whose key is the dataset's path. Empty if h5py would give other
/// values, or none.
PythonRecipe h5pyRecipe(const wire::Dataset& dataset, const wire::Field& field);

} // namespace tg::hdf5
