#pragma once

#include "core/formats/hdf5/files.h"

namespace tg::hdf5 {

/// A dataset as one array or, if it is compound, as the table of its fields. `like` gives the name, and
/// what is known already. A fault makes it, or a field, Unreadable.
ArrayPtr arrayOfDataset(const FilesPtr& files, const wire::Object& object, Array like, Job& job);

} // namespace tg::hdf5
