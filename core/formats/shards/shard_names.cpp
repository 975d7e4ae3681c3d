#include "core/formats/shards/shard_index.h"

#include "core/io/stores/remote_folder.h"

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

/// A repository has its own blobs, which may in turn be links to those that the whole cache shares.
bool holdsCachedBlobs(const Store& store, const fs::path& folder) {
    std::error_code ignored;
    const fs::path above = folder.parent_path();
    // Outside a store on another machine, only names can be looked at.
    if (store.isRemote())
        return (folder.filename() == "blobs" && above.filename().native().find("--") != std::string::npos) ||
               (above.filename() == "blobs" && folder.filename().native().size() == 2);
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

void requireInsideFolder(const Store* store, const std::string& indexKey, const std::string& name, Job& job) {
    if (!staysInside(name))
        fail(ErrorKind::Damaged, "the name leads outside the folder");
    const std::string key = shardKey(indexKey, name);
    if (!store || !isLinkedOutside(*store, key, job))
        return;
    const fs::path folder = realPathOf(*store, key, job).parent_path();
    if (folder != realPathOf(*store, indexKey, job).parent_path() && !holdsCachedBlobs(*store, folder) &&
        !isInAnnexOrDvc(folder))
        fail(ErrorKind::Unsupported,
             "it is a link that leads outside the folder; open the shard itself, or put the index beside it");
}

} // namespace tg
