#pragma once

#include "core/io/stores/store.h"

namespace tg {

/// Told the first MiB or more of what has been unpacked, it says how many bytes there may be in all.
using MostBytes = std::function<int64_t(const ByteSourcePtr& start)>;

/// The contents of a file that may be compressed whole. Gzip is read in place. Xz, bzip2 and zstd
/// cannot be entered midway, so they are unpacked to a temporary file first.
StoredFile unwrapped(StoredFile file, Job& job, const MostBytes& mostBytes = {});

} // namespace tg
