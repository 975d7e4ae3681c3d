#pragma once

#include "core/io/stores/store.h"

#include <filesystem>

namespace tg {

/// What a store adds if it is a folder on another machine's disk. That has links and dates as a local one
/// has, but no `pathOnDisk` through which to look at them.
class RemoteFolder {
public:
    virtual ~RemoteFolder() = default;

    /// Where `key` lies on that machine, with no link on the way. Empty if there is no such file or folder.
    virtual std::filesystem::path realPathOf(const std::string& key, Job& job) const = 0;
    /// A store of its own for `folder`, which ends in "/".
    virtual StorePtr subfolder(const std::string& folder, Job& job) const = 0;
    /// For a file that is absent. Throws Changed if it may have been deleted since the store was opened.
    virtual void requireNeverWritten(const std::string& key, Job& job) const = 0;
};

/// Null unless the store is such a folder, or a subset of one.
const RemoteFolder* remoteFolderOf(const Store& store);

// These serve a folder on any machine's disk.

/// As RemoteFolder::realPathOf. "." is the store's own folder. Empty for any other kind of store.
std::filesystem::path realPathOf(const Store& store, const std::string& key, Job& job);
/// Whether a link on the way to `key` takes it out of the store's folder.
bool isLinkedOutside(const Store& store, const std::string& key, Job& job);
/// As RemoteFolder::subfolder.
StorePtr folderBelow(const Store& store, const std::string& folder, Job& job);

} // namespace tg
