#include "core/formats/picture_folder/folder_tree.h"

#include "core/formats/picture_folder/names.h"
#include "core/io/stores/remote_folder.h"
#include "core/work/job.h"

#include <algorithm>

namespace tg::picture_folder {
namespace {

void collectFolders(const Folder& folder, std::vector<const Folder*>& all) {
    all.push_back(&folder);
    for (const auto& [name, child] : folder.children)
        collectFolders(*child, all);
}

void addLinkedPictures(Folder& root, const std::string& link, const Store& store,
                       std::deque<std::string>& text, Job& job) {
    Keys found;
    for (const std::string& key : folderBelow(store, link, job)->keys(job)) {
        const FileKind kind = kindOf(link + key);
        if (kind == FileKind::Picture || kind == FileKind::Tiff)
            found.push_back(text.emplace_back(link + key));
    }
    if (std::ssize(text) > limits::folderFiles)
        fail(ErrorKind::OverLimit, "the folder holds more than the limit of {} files",
             formatCount(limits::folderFiles));
    root.add(found);
}

} // namespace

Folder& Folder::reach(std::string_view to) {
    Folder* folder = this;
    while (folder->path.size() < to.size()) {
        const std::string_view next = to.substr(0, to.find('/', folder->path.size()) + 1);
        const std::string_view own = next.substr(folder->path.size(), next.size() - folder->path.size() - 1);
        std::unique_ptr<Folder>& child = folder->children[own];
        if (!child)
            child = std::make_unique<Folder>(Folder{next, own});
        folder = child.get();
    }
    return *folder;
}

void Folder::add(const Keys& keys) {
    for (Folder* last = this; const std::string_view key : keys) {
        if (folderOf(key) != last->path)
            last = &reach(folderOf(key));
        last->pictures.push_back(key);
    }
}

bool Folder::holdsPictures() const {
    return isPending || !pictures.empty() ||
           std::ranges::any_of(children, [](const auto& child) { return child.second->holdsPictures(); });
}

std::vector<Folder*> Folder::childrenWithPictures() const {
    std::vector<Folder*> found;
    for (const auto& [own, child] : children) {
        if (child->holdsPictures())
            found.push_back(child.get());
    }
    return found;
}

Keys Folder::allPictures() const {
    std::vector<const Folder*> folders;
    collectFolders(*this, folders);
    std::ranges::sort(folders, {},
                      [](const Folder* one) { return one->path.substr(0, one->path.size() - 1); });
    Keys all;
    for (const Folder* folder : folders)
        all.insert(all.end(), folder->pictures.begin(), folder->pictures.end());
    return all;
}

void addUnlistedFolders(Folder& root, const Store& store, std::deque<std::string>& text, Job& job) {
    constexpr int deepest = 4;
    const std::function<void(Folder&, int)> visit = [&](Folder& folder, int depth) {
        const bool isLeaf =
            folder.children.empty() && (!folder.pictures.empty() || FolderName(folder.name).split.empty());
        if (isLeaf || depth == deepest)
            return;
        const std::string path(folder.path);
        const auto isNew = [&](std::string_view name) {
            return name.ends_with('/') && kindOf(path + std::string(name)) != FileKind::Hidden &&
                   !folder.children.contains(name.substr(0, name.size() - 1));
        };
        for (const std::string& name : store.namesIn(path, job)) {
            if (isNew(name))
                root.reach(text.emplace_back(path + name));
        }
        for (const auto& [name, child] : folder.children)
            attempt([&, inner = child.get()] { visit(*inner, depth + 1); }); // Its key reports the fault.
        for (const std::string& name : store.linkedFoldersIn(path, job)) {
            if (!isNew(name))
                continue;
            root.reach(text.emplace_back(path + name));
            addLinkedPictures(root, path + name, store, text, job);
        }
    };
    if (store.kind() == StoreKind::Folder)
        visit(root, 0);
}

} // namespace tg::picture_folder
