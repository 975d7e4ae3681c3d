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

/// A Folder may lie on another machine. A Url is a place on a plain web server.
enum class StoreKind { Folder, Zip, Tar, Url };

/// "folder", "zip", "tar" or "url": the format of a source that is only the files in such a store.
std::string storeKindName(StoreKind kind);

/// Files by key, with "/" between folders. Several threads may use a store at once.
class Store {
public:
    virtual ~Store() = default;

    virtual StoreKind kind() const = 0;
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
    /// If this store is a subset of another's files, that other store. Otherwise itself.
    virtual const Store& whole() const { return *this; }

    /// Text that says which file this is and how it stands, such as its inode, size and times, or its ETag.
    /// It reads no contents. Nothing if there is no such file, or if a change could leave the text as it is.
    virtual std::optional<std::string> versionOf(const std::string& /*key*/, Job&) const {
        return std::nullopt;
    }

    /// Where the file or folder `key` lies, or would. Nothing unless the store is a folder on disk.
    virtual std::optional<std::string> pathOnDisk(const std::string& /*key*/) const { return std::nullopt; }
    /// The links to folders that `namesIn` leaves out of `folder`, less any that lead to a folder around
    /// themselves. Links can still form a cycle together, so the caller bounds how far it follows them.
    virtual std::vector<std::string> linkedFoldersIn(const std::string& /*folder*/, Job&) const { return {}; }

    bool isArchive() const { return kind() == StoreKind::Zip || kind() == StoreKind::Tar; }
    /// Each look at its files waits on a network.
    virtual bool isRemote() const { return !canList(); }
    /// A web server cannot: there, `keys` and `namesIn` throw Unsupported.
    bool canList() const { return kind() != StoreKind::Url; }
};

using StorePtr = std::shared_ptr<const Store>;

/// Where an address leads among files.
struct Place {
    StorePtr store;
    /// Empty if it is the store's own folder.
    std::string key;
};

/// Lists neither hidden files nor what lies behind a link to a folder.
StorePtr folderStore(const std::string& path);

bool looksLikeZip(std::string_view head);
StorePtr zipStore(ByteSourcePtr file, Job& job);

} // namespace tg
