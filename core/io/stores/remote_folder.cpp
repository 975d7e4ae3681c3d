#include "core/io/stores/remote_folder.h"

#include "core/io/stores/store_trace.h"

#include <algorithm>

namespace tg {

const RemoteFolder* remoteFolderOf(const Store& store) {
    return dynamic_cast<const RemoteFolder*>(&untraced(store.whole()));
}

std::filesystem::path realPathOf(const Store& store, const std::string& key, Job& job) {
    if (const RemoteFolder* remote = remoteFolderOf(store))
        return remote->realPathOf(key, job);
    std::error_code ignored;
    return std::filesystem::canonical(store.pathOnDisk(key).value_or(""), ignored);
}

bool isLinkedOutside(const Store& store, const std::string& key, Job& job) {
    const std::filesystem::path target = realPathOf(store, key, job);
    if (target.empty())
        return false;
    const std::filesystem::path root = realPathOf(store, ".", job);
    return std::ranges::mismatch(root, target).in1 != root.end();
}

StorePtr folderBelow(const Store& store, const std::string& folder, Job& job) {
    const RemoteFolder* remote = remoteFolderOf(store);
    return remote ? remote->subfolder(folder, job) : folderStore(store.pathOnDisk(folder).value());
}

} // namespace tg
