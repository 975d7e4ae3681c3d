#include "core/formats/collection/collection.h"
#include "core/formats/pytorch/archive.h"
#include "core/formats/pytorch/embedded.h"
#include "core/formats/pytorch/legacy.h"
#include "core/formats/pytorch/pytorch.h"
#include "core/work/job.h"

#include <algorithm>

namespace tg::pytorch {
namespace {

/// Some hosts and browsers unpack whatever is a zip. What they leave has only numbered files in "data".
bool isUnpacked(const Store& store, const std::string& folder, Job& job) {
    const auto has = [&](const std::string& name) { return store.open(folder + name, job).bytes != nullptr; };
    if (const ByteSourcePtr marker = store.open(folder + exportMarker, job).bytes)
        return marker->peek(0, 4, job) == "pt2";
    if (!has("data.pkl") || !(has("version") || has(".data/version")))
        return false;
    const std::vector<std::string> storages = store.namesIn(folder + "data/", job);
    return (!storages.empty() || has("constants.pkl")) &&
           std::ranges::all_of(storages, [](const std::string& name) {
               return name.starts_with('.') || name.find_first_not_of("0123456789") == name.npos;
           });
}

std::vector<std::string> keysOf(const Store& store, Job& job) {
    std::vector<std::string> keys = store.keys(job);
    std::erase_if(keys, [](const std::string& key) { return key.starts_with("__MACOSX/"); });
    return keys;
}

/// The folder, with its "/", that holds all of an archive. In a zip it is named after the saved file.
std::optional<std::string> archiveFolder(const Input& input, Job& job) {
    if (input.file.bytes || !input.store->canList())
        return std::nullopt;
    if (input.store->kind() == StoreKind::Folder)
        return unpackedFolderOf(*input.store, "data.pkl", job);
    const std::vector<std::string> keys = keysOf(*input.store, job);
    std::string folder = keys.empty() ? "" : keys.front().substr(0, keys.front().find('/') + 1);
    if (!std::ranges::all_of(keys, [&](const std::string& key) { return key.starts_with(folder); }))
        folder.clear();
    const auto has = [&](const std::string& name) {
        return std::ranges::find(keys, folder + name) != keys.end();
    };
    const bool isArchive =
        (has("data.pkl") || has(exportMarker) || has(oldExportMarker) || has(".data/extern_modules")) &&
        (has("version") || has(".data/version"));
    return isArchive ? std::optional(folder) : std::nullopt;
}

/// Some files of a zip, without the folder that they all lie in.
class SubfolderStore final : public Store {
public:
    SubfolderStore(StorePtr files, std::string folder)
        : m_files(std::move(files)), m_folder(std::move(folder)) {}

    StoreKind kind() const override { return m_files->kind(); }
    bool isRemote() const override { return m_files->isRemote(); }
    std::vector<std::string> keys(Job& job) const override {
        std::vector<std::string> keys = m_files->keys(job);
        for (std::string& key : keys)
            key.erase(0, m_folder.size());
        return keys;
    }
    StoredFile open(const std::string& key, Job& job) const override {
        return m_files->open(m_folder + key, job);
    }

private:
    StorePtr m_files;
    std::string m_folder;
};

/// Extra files, under the names that any folder gives them.
Listing listOthers(const Input& input, const std::string& folder, std::vector<std::string> keys, Job& job) {
    StorePtr rest = subsetOf(input.store, std::move(keys));
    if (!folder.empty())
        rest = std::make_shared<SubfolderStore>(rest, folder);
    Listing listing = listCollection({.store = rest, .depth = input.depth}, job);
    for (Array& array : listing.arrays) {
        if (!array.origin.files.empty())
            array.origin.files.front().insert(0, folder);
    }
    return listing;
}

/// A FlatBuffer, with TorchScript's identifier.
bool isFlatBuffer(std::string_view head) {
    return head.size() > 8 && head[3] == 0 && head.substr(4).starts_with("PTMF");
}

bool recognises(const Input& input, Job& job) {
    return isLegacy(input.head) || isFlatBuffer(input.head) || archiveFolder(input, job);
}

SourcePtr open(const Input& input, Job& job) {
    if (isFlatBuffer(input.head))
        fail(ErrorKind::Unsupported, "TorchScript that was saved as a FlatBuffer is not supported");
    const std::optional<std::string> folder = archiveFolder(input, job);
    if (!folder)
        return listedSource(listLegacy(input, job));
    std::vector<std::string> keys = keysOf(*input.store, job);
    Listing listing = listArchive(input, *folder, keys, job);
    if (input.store->kind() != StoreKind::Zip) // torch.load cannot open it.
        dropRecipes(listing);
    if (!keys.empty())
        append(listing, listOthers(input, *folder, std::move(keys), job));
    return listedSource(std::move(listing));
}

} // namespace

std::optional<std::string> unpackedFolderOf(const Store& store, const std::string& key, Job& job) {
    const std::string_view name = std::string_view(key).substr(key.rfind('/') + 1);
    if (name != "data.pkl" && name != exportMarker)
        return std::nullopt;
    const std::string folder = key.substr(0, key.size() - name.size());
    const Result<bool> unpacked = attempt([&] { return isUnpacked(store, folder, job); });
    return unpacked && *unpacked ? std::optional(folder) : std::nullopt;
}

} // namespace tg::pytorch

const tg::Format tg::pytorchFormat{
    .recognises = pytorch::recognises, .open = pytorch::open, .openBeyondZip = pytorch::openIfJoined};
