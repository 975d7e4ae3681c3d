#pragma once

#include "core/formats/hdf5/files.h"

namespace tg::hdf5 {

/// A dataset as one array or, if it is compound, as the table of its fields. `like` gives the name, and
/// what is known already. If it has a shape, that is at least the dataset's, and the rest is padded as
/// NetCDF does it. A fault makes the array, or a field, Unreadable.
ArrayPtr arrayOfDataset(const FilesPtr& files, const wire::Object& object, Array like, Job& job);

/// Moves the attributes with these names to the array's bookkeeping.
void foldAttributes(Array& array, const std::function<bool(std::string_view)>& isBookkeeping);
/// Empty unless it is one string.
std::string stringAttribute(const Attributes& attributes, std::string_view name);

/// For the array of one field of a dataset, whose key is the dataset's path. Empty if h5py would give other
/// values, or none.
PythonRecipe h5pyRecipe(const wire::Dataset& dataset, const wire::Field& field, bool isSwmr);

/// Whether h5py needs hdf5plugin to read it.
bool needsHdf5plugin(const wire::Dataset& dataset);

} // namespace tg::hdf5
