#pragma once

#include "core/io/stores/store.h"

// Only a folder on disk has links. For any other store these give nothing.
namespace tg {

/// Some of another store's files, under the same keys.
class PartOfStore : public Store {
public:
    virtual const Store& whole() const = 0;
};

/// Where the file or folder `key` lies, or would.
std::optional<std::string> pathOnDisk(const Store& store, const std::string& key);

/// Whether a link on the way to `key` takes it out of the store's folder.
bool isLinkedOutside(const Store& store, const std::string& key);

/// The links to folders that Store::namesIn leaves out of `folder`, less any that lead to a folder
/// around themselves. Links can still form a cycle together, so the caller bounds how far it follows them.
std::vector<std::string> linkedFoldersIn(const Store& store, const std::string& folder, Job& job);

} // namespace tg
