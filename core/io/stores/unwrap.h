#pragma once

#include "core/io/stores/store.h"

namespace tg {

/// Told the first MiB or more of what has been unpacked, it says how many bytes there may be in all.
using MostBytes = std::function<int64_t(const ByteSourcePtr& start)>;

/// The contents of a file that may be compressed whole. Gzip and zlib are read in place. Xz, lzma, bzip2,
/// zstd and lz4 cannot be entered midway, so they are unpacked to a temporary file first.
StoredFile unwrapped(StoredFile file, Job& job, const MostBytes& mostBytes = {});

/// Whether `unwrapped` would unpack all of a file that begins so.
bool needsUnpacking(std::string_view head);

/// The first `length` bytes of what `unwrapped` gives, at the cost of those alone. No checksum covers them.
std::string unwrappedStart(const ByteSourcePtr& file, int64_t length, Job& job);

} // namespace tg
