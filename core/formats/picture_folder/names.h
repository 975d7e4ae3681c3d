#pragma once

#include <string>
#include <string_view>

// What the names of files and folders say.
namespace tg::picture_folder {

enum class FileKind {
    Picture,
    Tiff,
    Note, ///< Text, a table or a document, as lies beside most datasets.
    Checkpoint,
    Other, ///< It may hold tensors.
    Hidden,
};

FileKind kindOf(const std::string& key);

/// "a/b/" of "a/b/c.png".
std::string_view folderOf(std::string_view key);
/// "c.png"
std::string_view fileNameOf(std::string_view key);
/// "a/b/c"
std::string_view withoutExtension(std::string_view key);

bool isWordForImages(std::string_view word);

struct FolderName {
    explicit FolderName(std::string_view name);

    /// As `splitNamedBy` gives it, also of "train2017" and "test_set". It is "other" for "unlabeled" and the
    /// like.
    std::string_view split;
    bool saysImages = false;
    bool saysMasks = false;
};

} // namespace tg::picture_folder
