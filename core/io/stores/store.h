#pragma once

#include "core/array/array.h"
#include "core/io/bytes/byte_source.h"

namespace tg {

/// The contents of a file, as a store or a wrapper hands them over.
struct StoredFile {
    ByteSourcePtr bytes;
    /// How they were packed on the way, if they were.
    Storage storage;
};

/// Files by key, with "/" between folders. Several threads may use a store at once.
class Store {
public:
    virtual ~Store() = default;

    /// "folder", "zip" or "url".
    virtual std::string kind() const = 0;
    /// Every file, at any depth.
    virtual std::vector<std::string> keys(Job& job) const = 0;
    /// Null bytes if there is no such file. No key leads outside the store.
    virtual StoredFile open(const std::string& key, Job& job) const = 0;

    /// All of a small file, such as a chunk, in one request. Nothing if there is no such file.
    /// Throws OverLimit rather than take more than `mostBytes`.
    virtual std::optional<Bytes> readWhole(const std::string& key, int64_t mostBytes, Job& job) const;
    /// What lies directly in `folder`, which is "" or ends in "/", as a folder's name here does too.
    /// Hidden files are among them.
    virtual std::vector<std::string> namesIn(const std::string& folder, Job& job) const;
    /// Its files come over a network, and it cannot list them: `keys` and `namesIn` throw Unsupported.
    virtual bool isRemote() const { return false; }
};

using StorePtr = std::shared_ptr<const Store>;

/// Lists neither hidden files nor what lies behind a link to a folder.
StorePtr folderStore(const std::string& path);

bool looksLikeZip(std::string_view head);
StorePtr zipStore(ByteSourcePtr file, Job& job);

} // namespace tg
