#pragma once

#include "core/io/stores/store.h"
#include "core/text/json.h"

namespace tg::zarr {

/// An array or a group.
struct Node {
    std::string folder; ///< "", or a key that ends in "/".
    std::string key;    ///< Of the file that describes it.
    int version = 0;
    bool isGroup = false;
    Json metadata;
    Attributes attributes;
    /// Set if the metadata cannot be read. The node then counts as an array.
    std::optional<Error> problem;
    /// Of the consolidated metadata from which it comes, if it does. Its own file may then be lacking.
    std::string consolidatedKey;
};

/// The document under `key`, if there is one.
std::optional<Json> readJson(const Store& store, const std::string& key, Job& job);

/// Nothing if the folder has no metadata of Zarr's.
std::optional<Node> readNode(const Store& store, const std::string& folder, Job& job);

/// Some servers refuse a file that they lack, so after this error other names are worth a try.
bool isRefusal(const Store& store, const Error& error);

/// The node that the document under `key` describes.
Node nodeFrom(Json metadata, const Store& store, const std::string& key, Job& job);

using FindDocument = std::function<std::optional<Json>(const std::string& key)>;
/// The same, where `find` gives the documents beside it.
Node describeNode(Json metadata, const std::string& key, const FindDocument& find);

/// "", or the part of a key up to its last "/".
std::string folderOf(const std::string& key);

/// Whether a name stays inside its group.
bool isPlainPath(std::string_view path);

/// How version 3 names a codec, a data type and the like.
struct Extension {
    std::string_view name; ///< It lies in the document.
    Json settings;         ///< Null if there are none.
};
Extension extensionOf(const Json& json);

} // namespace tg::zarr
