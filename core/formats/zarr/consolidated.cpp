#include "core/formats/zarr/walk.h"

#include "core/io/stores/remote_folder.h"
#include "core/text/text.h"

#include <algorithm>
#include <map>

namespace tg::zarr {
namespace {

/// Adds `node`, which the document in `folder` calls `name`, or else the reason why not.
void admit(Contents& contents, Node node, std::string_view name, const std::string& folder,
           const Store& store, Job& job) {
    const int64_t groups =
        std::ranges::count(node.folder.substr(folder.size()), '/') - (node.isGroup ? 0 : 1);
    if (groups > limits::nesting)
        contents.problems.emplace_back(
            ErrorKind::OverLimit, fmt::format("groups are nested beyond the limit of {}", limits::nesting));
    else if (!isPlainPath(name) || (node.folder != folder && isLinkedOutside(store, node.folder, job)))
        contents.problems.emplace_back(
            ErrorKind::Damaged,
            fmt::format("the consolidated metadata names {}, which is no path inside the store",
                        inQuotes(name)));
    else
        contents.nodes.push_back(std::move(node));
}

Contents inVersion2(const Json& document, const std::string& folder, const Store& store, Job& job) {
    std::map<std::string, Json> documents;
    for (const Json& member : document.at("metadata").items())
        documents[folder + std::string(member.key())] = member;
    const auto find = [&](const std::string& key) {
        const auto found = documents.find(key);
        return found != documents.end() ? std::optional(found->second) : std::nullopt;
    };
    Contents contents;
    for (const auto& [key, metadata] : documents) {
        if (const std::string name = key.substr(folderOf(key).size()); name == ".zarray" || name == ".zgroup")
            admit(contents, describeNode(metadata, key, find), metadata.key(), folder, store, job);
    }
    if (std::ranges::count(contents.nodes, folder, &Node::folder) == 0)
        contents.nodes.push_back({.folder = folder, .version = 2, .isGroup = true});
    return contents;
}

Contents inVersion3(const Node& root, const Store& store, Job& job) {
    const std::optional<Json> copies = root.metadata.find("consolidated_metadata");
    if (!copies || copies->isNull())
        return {};
    const auto findNothing = [](const std::string&) { return std::nullopt; };
    Contents contents{.nodes = {Node{root.folder, root.key, 3, true, {}, root.attributes}}};
    for (const Json& member : copies->at("metadata").items())
        admit(contents,
              describeNode(member, fmt::format("{}{}/zarr.json", root.folder, member.key()), findNothing),
              member.key(), root.folder, store, job);
    return contents;
}

} // namespace

Contents consolidatedContents(const Store& store, const std::string& folder, const Node* root, Job& job) {
    const bool isInRoot = root && root->version == 3;
    const std::string key = isInRoot ? root->key : folder + ".zmetadata";
    Contents contents;
    if (isInRoot) {
        contents = inVersion3(*root, store, job);
    } else if (const auto document = attempt([&] { return readJson(store, key, job); })) {
        if (*document)
            contents = inVersion2(**document, folder, store, job);
    } else if (!isRefusal(store, document.error())) {
        throw document.error();
    }
    for (Node& node : contents.nodes)
        node.consolidatedKey = key;
    std::ranges::sort(contents.nodes, naturallyBefore, &Node::folder);
    return contents;
}

} // namespace tg::zarr
