#pragma once

#include "core/io/bytes/byte_source.h"
#include "core/io/http/fields.h"
#include "core/io/http/resource.h"
#include "core/io/stores/store.h"

namespace tg::http {

/// Enough for most headers.
inline constexpr int64_t blocksInFirstRequest = 8;

/// Each read is a range request, whose answer must be of `version`.
ByteSourcePtr rangedSource(std::shared_ptr<const Resource> resource, Version version);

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

/// Keeps what it reads of `remote` in the chunk cache, so that a picture and its statistics share one
/// transfer. Small reads take whole blocks, and the longer they follow each other, the further it reads
/// ahead. `head` is what has been fetched already of the beginning of `remote`.
ByteSourcePtr withReadAhead(ByteSourcePtr remote, int64_t blockBytes, const Bytes& head, Job& job);

/// The files below `folder`, whose path ends in "/". Its query, which may be a signature for the
/// whole folder, goes with each request.
StorePtr urlStore(std::shared_ptr<Client> client, QUrl folder, int64_t blockBytes,
                  std::shared_ptr<const Service> service = {});

} // namespace tg::http
