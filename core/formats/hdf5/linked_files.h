#pragma once

#include "core/formats/hdf5/files.h"

namespace tg::hdf5 {

/// For as long as `files` lives, export spares each file that its root names, in a link, as storage or
/// as a virtual source, and each file that those name in turn.
void protectLinkedFiles(const FilesPtr& files);

} // namespace tg::hdf5
