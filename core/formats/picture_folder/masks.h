#pragma once

#include "core/formats/picture_folder/folder_tree.h"

#include <unordered_map>

namespace tg::picture_folder {

/// Pictures that go with those of `images`, one for one.
struct ParallelColumn {
    std::string name;
    bool areMasks = false;
    std::unordered_map<std::string_view, std::string_view> fileOfPicture;
};

struct ParallelFiles {
    /// "masks" comes first.
    std::vector<ParallelColumn> columns;
    /// Of the files that go with no picture.
    std::vector<Error> problems;
};

/// Takes the folders of masks, depth maps and the like out of the tree, and pairs their files by name.
ParallelFiles takeParallelFolders(Folder& root, Job& job);

} // namespace tg::picture_folder
