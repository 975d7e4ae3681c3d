#include "core/formats/table_shards/families.h"

#include "core/formats/support/splits.h"
#include "core/formats/support/table_listing.h"
#include "core/formats/table_shards/saved_dataset.h"
#include "core/work/job.h"

#include <algorithm>
#include <set>
#include <unordered_set>

namespace tg::table_shards {
namespace {

using ShardsByKey = std::map<std::string, Shard>;

std::string lastFolderIn(const std::string& folder) {
    const std::string path = folder.substr(0, folder.size() - (folder.empty() ? 0 : 1));
    return path.substr(path.rfind('/') + 1);
}

/// Takes their shards out of `shards`.
std::vector<PlacedFamily> savedFamilies(const Store& store, const std::vector<std::string>& keys,
                                        ShardsByKey& shards, Listing& notes, Job& job) {
    std::map<std::string, PlacedFamily> found;
    std::set<std::string> splits;
    const auto readState = [&](const std::string& folder) {
        const std::optional<std::vector<std::string>> named = savedShardsIn(store, folder, job);
        if (!named)
            return;
        Family& family = (found[folder] = {.folder = folder}).family;
        for (const std::string& key : *named) {
            if (auto shard = shards.extract(key)) {
                family.shards.push_back(std::move(shard.mapped()));
                family.shards.back().name.partitions.clear();
            } else if (family.missingCount++ == 0) {
                family.missing.push_back(key);
            }
        }
        if (auto classes = attempt([&] { return savedClassesIn(store, folder, job); }))
            family.classes = std::move(*classes);
        else
            notes.warnings.push_back(classes.error());
    };
    for (const std::string& key : keys) {
        const std::string_view name = std::string_view(key).substr(key.rfind('/') + 1);
        if (name != datasetStateName && name != datasetDictName)
            continue;
        const Result<Done> read = attempt([&] {
            if (name == datasetStateName)
                return readState(folderOf(key));
            for (const std::string& split : savedSplitsIn(store, folderOf(key), job))
                splits.insert(folderOf(key) + split + '/');
        });
        // A file that cannot be had, and is only named like these, is a note.
        if (!read && !shards.empty())
            notes.problems.push_back(read.error());
    }
    for (const std::string& split : splits) {
        if (const auto saved = found.find(split); saved != found.end())
            saved->second.isSplit = saved->second.isSpeltExactly = true;
        else
            notes.problems.emplace_back(ErrorKind::Truncated,
                                        fmt::format("the split {} is missing, or has lost its {}",
                                                    inQuotes(split.substr(0, split.size() - 1)),
                                                    datasetStateName));
    }
    std::vector<PlacedFamily> families;
    for (auto& [folder, placed] : found)
        families.push_back(std::move(placed));
    return families;
}

/// Such a table keeps the files of its earlier versions, and only its log says which count.
void leaveVersionedTables(const std::vector<std::string>& keys, ShardsByKey& shards, Listing& notes) {
    std::map<std::string, std::string_view> roots;
    for (const std::string& key : keys) {
        const std::string path = '/' + key;
        if (const size_t log = path.find("/_delta_log/"); log != path.npos)
            roots[key.substr(0, log)] = "a Delta Lake";
        else if (const size_t hidden = path.find("/.hoodie/"); hidden != path.npos)
            roots[key.substr(0, hidden)] = "a Hudi";
        else if (const size_t data = path.rfind("/metadata/");
                 data != path.npos && path.ends_with(".metadata.json"))
            roots[key.substr(0, data)] = "an Iceberg";
    }
    for (const auto& [root, kind] : roots) {
        for (auto shard = shards.lower_bound(root); shard != shards.end() && shard->first.starts_with(root);)
            shard = shards.erase(shard);
        notes.warnings.emplace_back(ErrorKind::Unsupported,
                                    fmt::format("{} is {} table, whose log is not read: its files are listed "
                                                "apart, and may hold deleted rows",
                                                root.empty() ? "it" : inQuotes(root), kind));
    }
}

const ShardName& nameOf(const Family& family) {
    return family.shards[0].name;
}

bool isOfShards(const Family& family) {
    return std::ranges::any_of(family.shards, [](const Shard& shard) { return shard.name.isShard; });
}

const Shard* firstOpen(const Family& family) {
    const auto found = std::ranges::find_if(family.shards, [](const Shard& shard) { return !!shard.table; });
    return found != family.shards.end() ? &*found : nullptr;
}

/// Some writers count from 1.
void findMissing(Family& family) {
    const int64_t total = nameOf(family).total;
    std::set<int64_t> numbers;
    for (const Shard& shard : family.shards)
        numbers.insert(shard.name.number);
    const int64_t first = !numbers.contains(0) && numbers.contains(total) ? 1 : 0;
    family.missingCount =
        total - std::distance(numbers.lower_bound(first), numbers.lower_bound(first + total));
    if (family.missingCount == 0)
        return;
    int64_t absent = first;
    while (numbers.contains(absent))
        ++absent;
    std::string key = family.shards[0].key();
    const size_t dash = key.rfind("-of-");
    const size_t end = dash != key.npos ? dash : key.rfind("_of_");
    const size_t begin = key.find_last_not_of("0123456789", end - 1) + 1;
    family.missing = {end == key.npos
                          ? fmt::format("number {} beside {}", absent, key)
                          : key.replace(begin, end - begin, fmt::format("{:0{}}", absent, end - begin))};
}

/// Whether most of the columns of each are those of the first.
bool areSimilar(const Family& family) {
    const Shard* first = firstOpen(family);
    std::unordered_set<std::string_view> names;
    for (const Table::Column& column : first->columns())
        names.insert(column.name);
    return std::ranges::all_of(family.shards, [&](const Shard& shard) {
        return !shard.table || 2 * std::ranges::count_if(shard.columns(),
                                                         [&](const Table::Column& column) {
                                                             return names.contains(column.name);
                                                         }) >=
                                   std::ssize(shard.columns());
    });
}

/// For files whose names do not prove that they belong together.
bool agree(const Family& family, Listing& notes, Job& job) {
    if (!firstOpen(family) || !areSimilar(family))
        return false;
    const std::optional<Error> disagreement = disagreementIn(family, job);
    if (disagreement)
        notes.warnings.emplace_back(ErrorKind::Unsupported,
                                    disagreement->message() + "; so the files are listed apart");
    return !disagreement;
}

void sortShards(Family& family) {
    std::ranges::sort(family.shards, naturallyBefore, &Shard::key);
}

/// Files of one folder and kind that have the same columns are one table, whatever they are called.
void mergeAlike(std::vector<Family>& families, Listing& notes, Job& job) {
    const auto isLoose = [](const Family& family) {
        return nameOf(family).total == 0 && nameOf(family).split.empty();
    };
    Family all;
    for (const Family& family : families) {
        if (isLoose(family))
            all.shards.insert(all.shards.end(), family.shards.begin(), family.shards.end());
    }
    const Shard* first = firstOpen(all);
    const auto isOpen = [](const Shard& shard) { return shard.table != nullptr; };
    // Without a header, files are alike whenever they are as wide.
    if (std::ranges::count_if(families, isLoose) < 2 || std::ranges::count_if(all.shards, isOpen) < 2 ||
        first->columns().empty() || first->columns()[0].name == "0" ||
        !std::ranges::all_of(all.shards,
                             [&](const Shard& one) { return !one.table || haveSameColumns(*first, one); }))
        return;
    sortShards(all);
    if (!agree(all, notes, job))
        return;
    std::erase_if(families, isLoose);
    families.push_back(std::move(all));
}

/// A split's word among others, as in "mnist_train", counts only where it alone tells files apart.
bool namesSplit(const Family& family, const std::vector<Family>& all) {
    const ShardName& name = nameOf(family);
    if (name.split.empty() || name.rest.empty())
        return !name.split.empty();
    bool hasSibling = name.total > 0;
    for (const Family& other : all) {
        const ShardName& its = nameOf(other);
        if (!its.split.empty() && its.rest != name.rest)
            return false;
        hasSibling = hasSibling || (!its.split.empty() && its.split != name.split);
    }
    return hasSibling;
}

/// `families` are those of one folder and extension. `isAlone` if the folder has no others.
void place(std::vector<Family> families, bool isAlone, Company company, std::vector<PlacedFamily>& placed,
           Listing& notes, Job& job) {
    if (company != Company::Tensors)
        mergeAlike(families, notes, job);
    std::vector<bool> areSplits;
    for (const Family& family : families)
        areSplits.push_back(namesSplit(family, families));
    for (size_t i = 0; i < families.size(); ++i) {
        Family& family = families[i];
        const ShardName name = nameOf(family);
        const bool fillsFolder = isAlone && families.size() == 1;
        const std::string_view folderSplit = splitNamedBy(lastFolderIn(name.folder));
        const bool isFolderSplit =
            fillsFolder && !folderSplit.empty() && (!areSplits[i] || splitNamedBy(name.split) == folderSplit);
        const bool isSplit = areSplits[i] || isFolderSplit;
        const bool isTable =
            isOfShards(family) ||
            (family.shards.size() > 1 ? agree(family, notes, job)
                                      : isSplit && company != Company::Tensors && firstOpen(family));
        if (!isTable)
            continue;
        family.isGuessed =
            family.shards.size() > 1 &&
            !std::ranges::all_of(family.shards, [](const Shard& shard) { return shard.name.isShard; });
        if (name.total > 0)
            findMissing(family);
        std::string label = areSplits[i]        ? name.split
                            : name.base.empty() ? std::string(wholeTable)
                                                : name.base;
        if (isFolderSplit || (fillsFolder && !isSplit))
            label.clear();
        placed.push_back({std::move(family), name.folder, label, isSplit, name.total > 0 && areSplits[i]});
    }
}

ShardsByKey shardsOf(std::vector<TableFile>& files, Job& job) {
    ShardsByKey shards;
    for (TableFile& file : files) {
        job.checkCancelled();
        // Spark and pyarrow ignore such folders, where a job that failed leaves its drafts.
        if (file.key.starts_with("_temporary/") || file.key.find("/_temporary/") != file.key.npos)
            continue;
        shards[file.key] = {&file, ShardName::parse(file.key),
                            file.source ? wholeTableOf(**file.source, job) : nullptr};
    }
    return shards;
}

} // namespace

std::vector<PlacedFamily> familiesOf(const Store& store, const std::vector<std::string>& keys,
                                     std::vector<TableFile>& files, Company company, Listing& notes,
                                     Job& job) {
    ShardsByKey shards = shardsOf(files, job);
    if (!shards.empty())
        leaveVersionedTables(keys, shards, notes);
    std::vector<PlacedFamily> placed = savedFamilies(store, keys, shards, notes, job);
    std::set<std::string> savedFolders;
    for (const PlacedFamily& saved : placed)
        savedFolders.insert(saved.folder);
    if (files.size() == 1 && shards.size() == 1 && company == Company::None && files[0].source)
        shards.begin()->second.name.isShard = true;

    using Likeness = std::tuple<std::string, bool, int64_t>;
    std::map<std::string, std::map<std::string, std::map<Likeness, Family>>> byFolder;
    for (auto& [key, shard] : shards) {
        const ShardName& name = shard.name;
        // What a saved dataset does not name is left over from an earlier one.
        if (!savedFolders.contains(folderOf(key)))
            byFolder[name.folder][name.extension][{name.base, name.isNumbered, name.total}].shards.push_back(
                shard);
    }
    for (auto& [folder, byExtension] : byFolder) {
        for (auto& [extension, byLikeness] : byExtension) {
            std::vector<Family> families;
            for (auto& [likeness, family] : byLikeness)
                sortShards(families.emplace_back(std::move(family)));
            place(std::move(families), byExtension.size() == 1, company, placed, notes, job);
        }
    }
    return placed;
}

} // namespace tg::table_shards
