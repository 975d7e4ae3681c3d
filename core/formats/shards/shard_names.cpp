#include "core/formats/shards/shard_index.h"

#include <algorithm>
#include <filesystem>

namespace tg {
namespace {

namespace fs = std::filesystem;

/// Checked here too, as a store of URLs would read more into a name than a folder does.
bool staysInside(const std::string& name) {
    const fs::path path(name);
    return path.is_relative() && std::ranges::find(path, "..") == path.end() &&
           name.find_first_of(std::string_view("\\\0", 2)) == name.npos && name.find("://") == name.npos;
}

fs::path realFolderOf(const Store& store, const std::string& key) {
    std::error_code ignored;
    return fs::canonical(store.pathOnDisk(key).value_or(""), ignored).parent_path();
}

/// A repository has its own blobs, which may in turn be links to those that the whole cache shares.
bool holdsCachedBlobs(const fs::path& folder) {
    std::error_code ignored;
    const fs::path above = folder.parent_path();
    return (folder.filename() == "blobs" && is_directory(above / "snapshots", ignored)) ||
           exists(above / ".huggingface-shared-blobs", ignored);
}

/// These tools leave a link in place of each large file, anywhere in a repository.
bool isInAnnexOrDvc(const fs::path& folder) {
    const std::string& path = folder.native();
    return path.find("/annex/objects/") != path.npos || path.find("/.dvc/cache/") != path.npos;
}

} // namespace

std::string shardKey(const std::string& indexKey, const std::string& name) {
    // The folder stays as the store spells it: in a zip it may begin with "./", or end in a backslash.
    return indexKey.substr(0, indexKey.find_last_of("/\\") + 1) + fs::path(name).lexically_normal().string();
}

void requireInsideFolder(const Store* store, const std::string& indexKey, const std::string& name) {
    if (!staysInside(name))
        fail(ErrorKind::Damaged, "the name leads outside the folder");
    const std::string key = shardKey(indexKey, name);
    if (!store || !store->isLinkedOutside(key))
        return;
    const fs::path folder = realFolderOf(*store, key);
    if (folder != realFolderOf(*store, indexKey) && !holdsCachedBlobs(folder) && !isInAnnexOrDvc(folder))
        fail(ErrorKind::Unsupported,
             "it is a link that leads outside the folder; open the shard itself, or put the index beside it");
}

} // namespace tg
