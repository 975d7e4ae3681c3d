#pragma once

#include "core/io/stores/store.h"

#include <deque>

namespace tg::picture_folder {

/// The keys of pictures. Someone else owns their text.
using Keys = std::vector<std::string_view>;

struct Folder {
    std::string_view path; ///< "" or one that ends in "/".
    std::string_view name;
    std::map<std::string_view, std::unique_ptr<Folder>> children;
    /// Those that lie directly in it, in the order in which they were added.
    Keys pictures;
    /// It has yet to be listed, and is taken to hold pictures.
    bool isPending = false;

    /// Adds the folders that lead to a path, which must outlive them, and gives the last.
    Folder& reach(std::string_view to);
    void add(const Keys& keys);

    bool holdsPictures() const;
    std::vector<Folder*> childrenWithPictures() const;
    /// At any depth, by the paths of their folders, as torchvision's ImageFolder has them.
    Keys allPictures() const;
};

/// Adds what no key of a folder on disk tells of, where it may be a class or a split: empty folders, and
/// links to folders that are listed under another name. `text` keeps their names.
void addUnlistedFolders(Folder& root, const Store& store, std::deque<std::string>& text, Job& job);

} // namespace tg::picture_folder
