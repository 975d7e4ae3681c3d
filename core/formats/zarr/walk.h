#pragma once

#include "core/formats/zarr/node.h"

namespace tg::zarr {

/// What lies in a folder, at any depth. The folders of arrays, with their many chunks, are not listed.
struct Contents {
    std::vector<Node> nodes; ///< Each before those inside it.
    /// The files that belong to no node, in the order of Store::keys.
    std::vector<std::string> otherFiles;
    std::vector<Error> problems;
};

/// `root` is the node in `folder`, if there is one. The nodes of `consolidated` count where a folder has no
/// metadata of its own.
Contents contentsOf(const Store& store, const std::string& folder, std::optional<Node> root,
                    Contents consolidated, Job& job);

/// The keys of the files and folders that lie directly in an array's folder, and are no part of it.
std::vector<std::string> straysIn(const Store& store, const std::string& folder, Job& job);

/// Whether any folder below the store's own holds a node.
bool hasNodeInside(const Store& store, Job& job);

/// What the consolidated metadata in `folder` lists, the folder's own node first. No nodes if there is
/// none. `root` is the node in that folder, if there is one.
Contents consolidatedContents(const Store& store, const std::string& folder, const Node* root, Job& job);

} // namespace tg::zarr
