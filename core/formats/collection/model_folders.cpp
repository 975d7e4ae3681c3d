#include "core/formats/collection/collection.h"

#include "core/formats/collection/kept_listing.h"
#include "core/formats/distcp/distcp.h"
#include "core/formats/gguf/gguf_parts.h"
#include "core/formats/pytorch/embedded.h"
#include "core/formats/pytorch/pytorch.h"
#include "core/formats/shards/shards.h"
#include "core/text/text.h"
#include "core/work/job.h"

#include <QHashFunctions>

#include <algorithm>
#include <unordered_set>

namespace tg {
namespace {

/// The files that lie directly in each folder. A folder's name is "" or ends in "/".
using Folders = std::map<std::string, std::vector<std::string>>;

std::string parentOf(const std::string& key) {
    return key.size() < 2 ? "" : key.substr(0, key.rfind('/', key.size() - 2) + 1);
}

Folders foldersOf(const Store& store, const std::vector<std::string>& keys, Job& job) {
    Folders folders{{"", {}}};
    for (const std::string& key : keys)
        folders[parentOf(key)].push_back(key);
    if (store.kind() != StoreKind::Folder)
        return folders;
    // No key tells of a folder whose files are all hidden, so look beside the folders that are known.
    std::unordered_set<std::string> parents{""};
    for (const auto& [folder, files] : folders) {
        for (std::string above = parentOf(folder); parents.insert(above).second;)
            above = parentOf(above);
    }
    for (const std::string& parent : parents) {
        folders.try_emplace(parent);
        const auto names = attempt([&] { return store.namesIn(parent, job); });
        for (const std::string& name : names ? *names : std::vector<std::string>()) {
            if (name.ends_with('/') && !name.starts_with('.') && name != "__MACOSX/")
                folders.try_emplace(parent + name);
        }
    }
    return folders;
}

/// Zipping a model's folder brings that folder along.
bool isAllOf(const Store& store, const std::string& folder, Job& job) {
    if (folder.empty() || !store.isArchive() || !parentOf(folder).empty())
        return folder.empty();
    std::vector<std::string> names = store.namesIn("", job);
    std::erase(names, "__MACOSX/");
    return names.size() == 1;
}

using ListModel = std::function<std::optional<Listing>(const Input&, std::vector<std::string>& keys)>;

/// `list` takes the files of the model out of `keys`.
std::optional<Listing> keptModel(const Input& input, std::string_view kind, const std::string& folder,
                                 std::vector<std::string>& keys, Job& job, const ListModel& list) {
    if (!input.kept)
        return list(input, keys);
    using Model = std::pair<std::optional<Listing>, std::vector<std::string>>;
    const auto make = [&](const Input& traced) {
        Model made(std::nullopt, keys);
        made.first = list(traced, made.second);
        return made;
    };
    Model model =
        keptOr<Model>(input, {kind, folder, std::to_string(qHashRange(keys.begin(), keys.end()))}, job, make,
                      [](Model& made) { return made.first && prepareToKeep(*made.first); });
    keys = std::move(model.second);
    return std::move(model.first);
}

/// Takes the archive's files out of `folders`.
std::optional<Listing> listUnpacked(const Input& input, const std::string& folder, Folders& folders,
                                    Job& job) {
    const auto marksIt = [&](const std::string& key) {
        return pytorch::unpackedFolderOf(*input.store, key, job).has_value();
    };
    if (std::ranges::none_of(folders.at(folder), marksIt))
        return std::nullopt;
    std::vector<std::string> keys;
    for (auto below = folders.find(folder); below != folders.end() && below->first.starts_with(folder);
         ++below)
        std::ranges::move(std::exchange(below->second, {}), std::back_inserter(keys));
    std::optional<Listing> model = keptModel(
        input, "unpacked", folder, keys, job, [&](const Input& traced, std::vector<std::string>& left) {
            Result<Listing> listing =
                attempt([&] { return pytorch::listArchive(traced, folder, left, job); });
            job.checkCancelled();
            if (!listing)
                return Listing{.problems = {listing.error()}};
            pytorch::dropRecipes(*listing);
            return std::move(*listing);
        });
    for (std::string& key : keys)
        folders.at(parentOf(key)).push_back(std::move(key));
    return model;
}

Listing asGroup(Listing model, const std::string& name) {
    model = pytorch::named(std::move(model), name);
    model.attributes = {}; // Its group has them.
    return model;
}

void add(Listing& all, Listing model, const std::string& folder, const Store& store, Job& job) {
    if (isAllOf(store, folder, job))
        all.format = model.format.empty() ? all.format : model.format;
    else
        model = asGroup(std::move(model), folder.substr(0, folder.size() - 1));
    append(all, std::move(model));
}

/// Takes their parts out of `files`.
void addSplitGgufs(Listing& all, const Input& input, const std::string& folder,
                   std::vector<std::string>& files, Job& job) {
    const std::set<SplitGgufName> names = splitGgufsAmong(files);
    std::unordered_set<std::string> taken;
    for (const SplitGgufName& name : names) {
        std::vector<std::string> parts;
        for (int number = 1; number <= name.count; ++number)
            parts.push_back(name.keyOf(number));
        std::optional<Listing> model = keptModel(
            input, "split", name.keyOf(1), parts, job,
            [&](const Input& traced, std::vector<std::string>&) { return listSplitGguf(traced, name, job); });
        if (!model)
            continue;
        taken.insert(parts.begin(), parts.end());
        if (names.size() == 1)
            add(all, std::move(*model), folder, *input.store, job);
        else
            append(all, asGroup(std::move(*model), name.stem));
    }
    std::erase_if(files, [&](const std::string& key) { return taken.contains(key); });
}

} // namespace

Listing listModelFolders(const Input& input, std::vector<std::string>& keys, Job& job) {
    // A subset does not reach hidden files.
    const Input whole{
        .store = StorePtr(input.store, &input.store->whole()), .depth = input.depth, .kept = input.kept};
    Folders folders = foldersOf(*whole.store, keys, job);
    Listing all;
    for (auto& [folder, files] : folders) {
        job.checkCancelled();
        if (std::optional<Listing> model = listUnpacked(whole, folder, folders, job))
            add(all, std::move(*model), folder, *whole.store, job);
        const auto listDistributed = [&job, &name = folder](const Input& traced,
                                                            std::vector<std::string>& left) {
            return distcp::listFolder(traced, name, left, job);
        };
        if (std::optional<Listing> model =
                keptModel(whole, "distributed", folder, files, job, listDistributed))
            add(all, std::move(*model), folder, *whole.store, job);
        addSplitGgufs(all, whole, folder, files, job);
        append(all, checkShardIndexes(*whole.store, files, job));
    }
    std::unordered_set<std::string_view> left;
    for (const auto& [folder, files] : folders)
        left.insert(files.begin(), files.end());
    std::erase_if(keys, [&](const std::string& key) { return !left.contains(key); });
    // With no files left, a zip would pass for an empty .npz.
    if (keys.empty() && !all.arrays.empty() && all.format.empty())
        all.format = storeKindName(input.store->kind());
    return all;
}

} // namespace tg
