#pragma once

#include "core/array/array.h"
#include "core/io/byte_source.h"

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

    /// "folder" or "zip".
    virtual std::string kind() const = 0;
    /// Every file, at any depth.
    virtual std::vector<std::string> keys(Job& job) const = 0;
    /// Null bytes if there is no such file. No key leads outside the store.
    virtual StoredFile open(const std::string& key, Job& job) const = 0;
};

using StorePtr = std::shared_ptr<const Store>;

/// Lists neither hidden files nor what lies behind a link to a folder.
StorePtr folderStore(const std::string& path);

bool looksLikeZip(std::string_view head);
StorePtr zipStore(ByteSourcePtr file, Job& job);

} // namespace tg
