#include "core/formats/picture_folder/names.h"

#include "core/base/limits.h"
#include "core/formats/collection/other_files.h"
#include "core/formats/support/sample_columns.h"
#include "core/formats/support/splits.h"

#include <algorithm>

namespace tg::picture_folder {
namespace {

bool isOneOf(std::string_view word, std::initializer_list<std::string_view> words) {
    return std::ranges::find(words, word) != words.end();
}

bool isFiller(std::string_view word) {
    return isOneOf(word, {"set", "data", "dataset", "split", "dir"});
}

/// Takes "trainannot" and "testset" apart.
std::vector<std::string> partsOf(std::string_view name) {
    std::vector<std::string> words = wordsIn(name);
    for (size_t cut = 3; words.size() == 1 && cut < std::min<size_t>(words[0].size(), 11); ++cut) {
        const std::string first = words[0].substr(0, cut);
        const std::string rest = words[0].substr(cut);
        if (!splitNamedBy(first).empty() && (isFiller(rest) || isWordForMasks(rest) || isWordForImages(rest)))
            words = {first, rest};
    }
    return words;
}

} // namespace

FileKind kindOf(const std::string& key) {
    if (isHiddenKey(key) || key.starts_with("__MACOSX/") || key.find("/__MACOSX/") != key.npos)
        return FileKind::Hidden;
    const std::string extension = lastExtensionOf(key);
    if (isNamedAsPicture(key) && std::ranges::count(key, '/') < limits::nesting)
        return extension.starts_with("tif") ? FileKind::Tiff : FileKind::Picture;
    if (isOneOf(extension, {"pt", "pth", "pt2", "ckpt", "safetensors", "gguf", "distcp", "hpt", "keras"}))
        return FileKind::Checkpoint;
    if (isOneOf(extension, {"txt", "xml", "json", "jsonl", "csv", "tsv", "caption", "cls", "db", "ini"}) ||
        isOneOf(fileNameOf(key), {"README", "LICENSE", "metadata.parquet"}) || isNamedAsNote(key))
        return FileKind::Note;
    return FileKind::Other;
}

std::string_view folderOf(std::string_view key) {
    return key.substr(0, key.rfind('/') + 1);
}

std::string_view fileNameOf(std::string_view key) {
    return key.substr(key.rfind('/') + 1);
}

std::string_view withoutExtension(std::string_view key) {
    const size_t dot = key.find_last_of("./");
    return dot != key.npos && key[dot] == '.' ? key.substr(0, dot) : key;
}

bool isWordForImages(std::string_view word) {
    return isOneOf(word, {"images", "image", "imgs", "img", "jpegimages", "pngimages"});
}

FolderName::FolderName(std::string_view name) {
    bool saysMore = std::ranges::any_of(name, [](unsigned char byte) { return byte > 127; });
    for (const std::string& word : partsOf(name)) {
        if (const std::string_view named = splitNamedBy(word); !named.empty())
            split = named;
        else if (isOneOf(word, {"unlabeled", "unlabelled", "extra", "holdout", "pred", "trainval"}))
            split = "other";
        else if (isWordForMasks(word))
            saysMasks = true;
        else if (isWordForImages(word))
            saysImages = true;
        else
            saysMore |= !isFiller(word);
    }
    // "train_station" and "test_tube" are classes.
    if (saysMore)
        split = {};
    saysImages &= !saysMore && !saysMasks;
}

} // namespace tg::picture_folder
