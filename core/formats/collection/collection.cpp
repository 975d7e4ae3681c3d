#include "core/formats/collection/collection.h"

#include "core/formats/collection/file_listing.h"
#include "core/formats/collection/member_names.h"
#include "core/formats/table_shards/table_shards.h"
#include "core/source/text_budget.h"
#include "core/text/text.h"
#include "core/work/job.h"

#include <algorithm>
#include <set>

namespace tg {
namespace {

std::set<std::string> groupsOf(const std::vector<Array>& arrays) {
    std::set<std::string> groups;
    TextBudget names("the names of its groups");
    for (const Array& array : arrays) {
        size_t slash = array.name.find('/', 1);
        for (int depth = 0; depth < limits::nesting && slash != std::string::npos; ++depth) {
            if (groups.insert(array.name.substr(0, slash)).second)
                names.spend(slash);
            slash = array.name.find('/', slash + 1);
        }
    }
    return groups;
}

bool recognisesCollection(const Input& input, Job& job) {
    return !input.file.bytes &&
           (input.store->canList() || !table_shards::savedDatasetKeys(input.store->whole(), job).empty());
}

SourcePtr openCollection(const Input& input, Job& job) {
    Input listable = input;
    if (!input.store->canList())
        listable.store = subsetOf(input.store, table_shards::savedDatasetKeys(*input.store, job));
    return listedSource(listCollection(listable, job));
}

} // namespace

Listing listingOf(const Source& source, Job& job) {
    Listing listing{.format = source.format()};
    for (const ArrayPtr& array : source.allArrays(job))
        listing.arrays.push_back(*array);
    for (const ArrayPtr& array : source.derivedArrays(job))
        listing.derived.push_back(*array);
    listing.attributes = source.attributes();
    listing.problems = source.problems(job);
    listing.warnings = source.warnings(job);
    listing.passedOver = source.passedOver();
    // A file of records has a group for each, and nothing to say of them.
    for (const std::string& group :
         source.traits().hasRowGroups ? std::set<std::string>() : groupsOf(listing.arrays)) {
        if (ArrayPtr table = source.find(group, job); table && table->table())
            listing.tables.push_back(std::move(table));
        if (Attributes attributes = source.attributesOf(group, job); !attributes.empty())
            listing.groupAttributes[group] = std::move(attributes);
    }
    return listing;
}

void append(Listing& whole, Listing part) {
    std::ranges::move(part.arrays, std::back_inserter(whole.arrays));
    std::ranges::move(part.derived, std::back_inserter(whole.derived));
    whole.attributes.append(part.attributes);
    std::ranges::move(part.problems, std::back_inserter(whole.problems));
    std::ranges::move(part.tables, std::back_inserter(whole.tables));
    std::ranges::move(part.warnings, std::back_inserter(whole.warnings));
    for (const auto& [kind, count] : part.passedOver)
        whole.passedOver[kind] += count;
    whole.groupAttributes.merge(part.groupAttributes);
}

Listing listCollection(const Input& input, Job& job) {
    std::vector<std::string> keys = input.store->keys(job);
    std::erase_if(keys, [](const std::string& key) { return key.starts_with("__MACOSX/"); });
    Listing models = input.store->canList() ? listModelFolders(input, keys, job) : Listing();
    // The files that another format leaves lie beside its arrays.
    const bool isRest = &input.store->whole() != input.store.get() && input.store->canList();
    Listing files = listFiles(input, keys, isRest || !models.arrays.empty(), job);

    Listing listing{.format = storeKindName(input.store->kind())};
    if (input.store->kind() == StoreKind::Zip && (keys.empty() || std::ranges::any_of(keys, isNpyName)))
        listing.format = "npz";
    for (const Listing* part : {&files, &models})
        listing.format = part->format.empty() ? listing.format : part->format;
    append(listing, std::move(models));
    append(listing, std::move(files));
    return listing;
}

const Format collectionFormat{
    .recognises = recognisesCollection, .open = openCollection, .unlistedFolder = "a saved dataset"};

} // namespace tg
