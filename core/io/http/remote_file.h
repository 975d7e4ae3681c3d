#pragma once

#include "core/io/http/ranged_source.h"

namespace tg::http {

struct RemoteFile {
    ByteSourcePtr bytes; ///< Null if the server has no such file.
    Version version;
};

// Both throw PermanentError for a web page, which is what a login or a folder's index looks like.

/// Reads by range requests, in multiples of `blockBytes`. From a server without ranges it downloads
/// the file now, as the job's progress, to a temporary one.
RemoteFile openRemote(const std::shared_ptr<const Resource>& resource, int64_t blockBytes, Job& job);

/// All of it, with one request and into memory. Throws OverLimit rather than take more than `mostBytes`.
RemoteFile fetchRemote(const Resource& resource, int64_t mostBytes, Job& job);

} // namespace tg::http
