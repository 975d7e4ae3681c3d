#pragma once

#include "core/formats/picture_folder/layout.h"

namespace tg::picture_folder {

/// The pictures in these files, each of which is read only when it is wanted. An empty key stands for one
/// that is missing.
Array picturesAt(std::string name, const StorePtr& store, const Keys& keys, bool areMasks = false);

/// `images`, `paths` and, if the group has any, `labels`.
std::vector<Array> ownColumns(const StorePtr& store, const Layout& layout, const Group& group);

} // namespace tg::picture_folder
