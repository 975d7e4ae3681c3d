#include "core/formats/collection/collection.h"

#include "core/formats/collection/other_files.h"
#include "core/formats/nifti/nifti.h"
#include "core/formats/support/lone_array.h"
#include "core/io/stores/unwrap.h"
#include "core/source/text_budget.h"
#include "core/text/text.h"
#include "core/work/job.h"

#include <algorithm>
#include <set>

namespace tg {
namespace {

constexpr std::string_view npyExtension = ".npy";

bool isNpyName(const std::string& key) {
    return key.ends_with(npyExtension);
}

std::string loneArrayName(const std::string& key) {
    return isNpyName(key) ? key.substr(0, key.size() - npyExtension.size()) : key;
}

/// Applies `change` to every array, to every table, and to the tables' own copies of their columns.
void changeEach(Listing& listing, const std::function<void(Array&)>& change) {
    const std::function<void(ArrayPtr&)> replace = [&](ArrayPtr& array) {
        Array copy = *array;
        change(copy);
        if (auto* table = std::get_if<Table>(&copy.layout))
            std::ranges::for_each(table->columns, replace, &Table::Column::values);
        array = std::make_shared<const Array>(std::move(copy));
    };
    std::ranges::for_each(listing.arrays, change);
    std::ranges::for_each(listing.derived, change);
    std::ranges::for_each(listing.tables, replace);
}

/// Whether it is one unnamed array, or the fields of one.
bool isLone(const Listing& file) {
    if (file.format == "npz")
        return false;
    if (std::ranges::none_of(file.tables, [](const ArrayPtr& table) { return table->name == unnamedArray; }))
        return file.arrays.size() == 1 && file.arrays[0].name == unnamedArray;
    const std::string group = fmt::format("{}/", unnamedArray);
    return std::ranges::all_of(file.arrays,
                               [&](const Array& array) { return array.name.starts_with(group); });
}

/// Names what a file lists as the folder around it knows it.
Listing seenFromOutside(Listing file, const std::string& key) {
    // The table of all the file's columns becomes the group that they lie in.
    const auto table = std::ranges::find_if(file.derived, &Array::table);
    const bool isTable = table != file.derived.end();
    const bool lone = !isTable && isLone(file);
    if (isTable) {
        table->name.clear();
        table->isDerived = false;
        file.tables.push_back(std::make_shared<const Array>(std::move(*table)));
        file.derived.erase(table);
    }
    if (lone) // Its one array stands in the file's place, so there is no group for another.
        file.derived.clear();
    const auto renamed = [&](const std::string& name) {
        if (isTable && name.empty())
            return key;
        return lone ? loneArrayName(key) + name.substr(std::min(name.size(), unnamedArray.size()))
                    : key + "/" + name;
    };
    changeEach(file, [&](Array& array) {
        array.name = renamed(array.name);
        array.origin.files.insert(array.origin.files.begin(), key);
    });
    for (auto& [group, attributes] : std::exchange(file.groupAttributes, {}))
        file.groupAttributes[renamed(group)] = std::move(attributes);
    // The file is a group, unless its one array stands in its place.
    const Attributes attributes = std::exchange(file.attributes, {});
    if (lone && file.tables.empty())
        file.arrays[0].attributes.append(attributes);
    else if (!attributes.empty() && !file.arrays.empty())
        file.groupAttributes[key] = attributes;
    for (Error& problem : file.problems)
        problem = problem.within(printable(key));
    for (Error& warning : file.warnings)
        warning = warning.within(printable(key));
    return file;
}

/// What one file adds to the listing.
Listing listFile(const Input& input, const std::string& key, Job& job) {
    const bool isOnDisk = input.store->kind() == StoreKind::Folder;
    if (isOnDisk && isHiddenKey(key))
        return hiddenFile(input.store->whole(), key, job);
    StoredFile file;
    Result<Listing> part = capture([&] {
        file = input.store->open(key, job);
        if (!file.bytes || isNiftiImageFile(*input.store, key, job))
            return Listing{};
        const auto source =
            attempt([&] { return openStoredFile(file, input.store, key, input.depth + 1, job); });
        if (source)
            return seenFromOutside(listingOf(**source, job), key);
        // A member that NumPy would list is listed, with its fault.
        if (source.error().kind() != ErrorKind::Unrecognised || (isNpyName(key) && !isHiddenKey(key)))
            throw source.error();
        return foreignFile(key, unwrapped(file, job).bytes->peek(0, KiB, job));
    });
    job.checkCancelled();
    if (part)
        return std::move(*part);
    if (!file.bytes && isNamedAsNote(key))
        return passOver(key);
    // Neither a folder nor a broken link need stand for an array, and neither is damage.
    if (key.ends_with('/') || (!file.bytes && isOnDisk && part.error().isDamage()))
        return {.problems = {part.error().withKind(ErrorKind::Unsupported).within(printable(key))}};
    return {.arrays = {{.name = loneArrayName(key),
                        .layout = Unreadable{part.error(), "unknown"},
                        .origin = {.files = {key}}}}};
}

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
    Listing models = listModelFolders(input, keys, job);
    std::vector<Listing> parts(keys.size());
    const auto first =
        attempt([&] { return keys.empty() ? nullptr : input.store->open(keys[0], job).bytes; });
    job.forEach(
        std::ssize(keys), [&](int64_t i) { parts[i] = listFile(input, keys[i], job); },
        first && *first && (*first)->hints().remote ? Workload::Waiting : Workload::Decoding);

    Listing listing{.format = storeKindName(input.store->kind())};
    if (input.store->kind() == StoreKind::Zip && (keys.empty() || std::ranges::any_of(keys, isNpyName)))
        listing.format = "npz";
    if (!models.format.empty())
        listing.format = models.format;
    append(listing, std::move(models));
    for (Listing& part : parts)
        append(listing, std::move(part));
    return listing;
}

const Format collectionFormat{
    [](const Input& input, Job&) { return !input.file.bytes; },
    [](const Input& input, Job& job) { return listedSource(listCollection(input, job)); }};

} // namespace tg
