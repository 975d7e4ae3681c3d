#pragma once

#include "core/formats/picture_folder/folder_tree.h"

namespace tg::picture_folder {

/// The pictures of one split, or of the root.
struct Group {
    std::string name;
    Keys pictures;
    /// The classes of the first pictures. Any further ones have none.
    std::vector<int64_t> labels;
};

struct Layout {
    std::vector<Group> groups;
    std::shared_ptr<const Categories> classes;
};

/// Finds the splits and the classes. Each picture is in one group.
Layout layoutOf(const Folder& root, bool isArchive);

} // namespace tg::picture_folder
