#pragma once

#include "core/io/store.h"

namespace tg {

/// The contents of a file that may be compressed whole. Gzip is read in place. Xz, bzip2 and zstd
/// cannot be entered midway, so they are unpacked to a temporary file first.
StoredFile unwrapped(StoredFile file, Job& job);

} // namespace tg
