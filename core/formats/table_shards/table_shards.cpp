#include "core/formats/table_shards/table_shards.h"

#include "core/formats/collection/collection.h"
#include "core/formats/support/splits.h"
#include "core/formats/support/table_listing.h"
#include "core/formats/table_shards/families.h"

#include <algorithm>
#include <set>

namespace tg::table_shards {
namespace {

struct NamedFamily {
    const PlacedFamily* placed = nullptr;
    std::string parent; ///< "" or ending in "/".
    std::string label;
    std::string usualLabel; ///< As Hugging Face would call the split.
};

NamedFamily named(const PlacedFamily& placed) {
    std::string path = placed.folder + placed.label;
    if (path.ends_with('/'))
        path.pop_back();
    NamedFamily family{&placed, folderOf(path), path.substr(path.rfind('/') + 1)};
    if (family.label.empty()) {
        const std::vector<Shard>& shards = placed.family.shards;
        family.label = shards.empty() || shards[0].name.base.empty() ? wholeTable : shards[0].name.base;
    }
    const std::string_view usual = placed.isSplit && !placed.isSpeltExactly ? splitNamedBy(family.label) : "";
    family.usualLabel = usual.empty() ? family.label : usual;
    return family;
}

/// Such as "data/", or the folder that was zipped.
void dropCommonFolders(std::vector<NamedFamily>& families) {
    std::string common = families[0].parent;
    for (const NamedFamily& family : families) {
        while (!family.parent.starts_with(common))
            common = folderOf(common.substr(0, common.size() - 1));
    }
    for (NamedFamily& family : families)
        family.parent.erase(0, common.size());
}

/// Splits come in their usual order. Of two copies of one, the typed comes first and gets the name.
auto rankOf(const NamedFamily& family) {
    constexpr auto splits = std::to_array<std::string_view>({"train", "validation", "test"});
    const std::vector<Shard>& shards = family.placed->family.shards;
    const std::string extension = shards.empty() ? "" : shards[0].name.extension;
    return std::tuple(family.parent, std::ranges::find(splits, splitNamedBy(family.label)) - splits.begin(),
                      extension != ".parquet", extension != ".arrow", family.placed->family.missingCount > 0);
}

std::vector<NamedFamily> namedInOrder(const std::vector<PlacedFamily>& placed, Company company) {
    std::vector<NamedFamily> families;
    std::ranges::transform(placed, std::back_inserter(families), named);
    if (!families.empty() && company != Company::Tensors)
        dropCommonFolders(families);
    std::ranges::stable_sort(families, {}, rankOf);
    // Beside "val", "dev" is another split.
    std::map<std::string, std::set<std::string>> spellings;
    for (const NamedFamily& family : families)
        spellings[family.parent + family.usualLabel].insert(family.label);
    for (NamedFamily& family : families) {
        if (spellings[family.parent + family.usualLabel].size() == 1)
            family.label = family.usualLabel;
    }
    return families;
}

/// Makes the table a group. Unless it `standsForSource`, what is derived from it is not shown first.
Listing inGroup(Listing table, const std::string& group, bool standsForSource) {
    const auto whole = std::ranges::find_if(table.derived, &Array::table);
    if (whole == table.derived.end())
        return table;
    Array rows = std::move(*whole);
    table.derived.erase(whole);
    for (Array& column : table.arrays)
        column.name.insert(0, group + '/');
    for (Array& derived : table.derived) {
        derived.name.insert(0, group + '/');
        if (!standsForSource)
            derived.origin.files = {group};
    }
    rows.name = group;
    rows.layout = tableOfColumns(group, rows.shape[0], table.arrays, group.size() + 1).layout;
    table.tables.push_back(std::make_shared<const Array>(std::move(rows)));
    table.groupAttributes[group] = std::exchange(table.attributes, {});
    return table;
}

} // namespace

Listing join(const Store& store, const std::vector<std::string>& keys, std::vector<TableFile>& files,
             Company company, Job& job) {
    Listing all;
    const std::vector<PlacedFamily> placed = familiesOf(store, keys, files, company, all, job);
    const bool isOneTable = placed.size() == 1 && !placed[0].isSplit && company == Company::None &&
                            placed[0].family.shards.size() == files.size();
    std::map<std::string, int> copies;
    std::set<std::string> formats;
    for (const NamedFamily& named : namedInOrder(placed, company)) {
        const Family& family = named.placed->family;
        std::string group = named.parent + named.label;
        if (const int copy = ++copies[group]; copy > 1) {
            if (family.shards.size() == 1 && family.missingCount == 0)
                continue;
            group += fmt::format(" ({})", copy);
        }
        for (const Shard& shard : family.shards)
            shard.file->isTaken = true;
        Result<Listing> table = attempt([&] { return joinedTable(family, job); });
        if (!table) {
            all.problems.push_back(table.error().within(printable(group)));
            continue;
        }
        if (!table->format.empty())
            formats.insert(table->format);
        append(all, isOneTable ? std::move(*table)
                               : inGroup(std::move(*table), group, company != Company::Tensors));
    }
    if (company == Company::None && formats.size() == 1)
        all.format = *formats.begin();
    return all;
}

} // namespace tg::table_shards
