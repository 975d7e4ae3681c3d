#include "core/formats/collection/collection.h"

#include "core/array/text.h"
#include "core/formats/listed_source.h"
#include "core/formats/lone_array.h"
#include "core/work/job.h"

#include <algorithm>

namespace tg {
namespace {

constexpr std::string_view npyExtension = ".npy";

bool isNpyName(const std::string& key) {
    return key.ends_with(npyExtension);
}

std::string loneArrayName(const std::string& key) {
    return isNpyName(key) ? key.substr(0, key.size() - npyExtension.size()) : key;
}

/// What one file adds to the listing. An unrecognised file adds nothing.
Listing listFile(const Input& input, const std::string& key, Job& job) {
    Listing part;
    const auto outcome = attempt([&] {
        const StoredFile file = input.store->open(key, job);
        if (!file.bytes)
            return;
        const SourcePtr source = openStoredFile(file, input.store, key, input.depth + 1, job);
        const std::vector<ArrayPtr> arrays = source->allArrays(job);
        const bool isLone =
            arrays.size() == 1 && arrays[0]->name == unnamedArray && source->format() != "npz";
        for (const ArrayPtr& array : arrays) {
            part.arrays.push_back(*array);
            part.arrays.back().name = isLone ? loneArrayName(key) : key + "/" + array->name;
        }
        for (const Error& problem : source->problems(job))
            part.problems.push_back(problem.within(printable(key)));
    });
    job.checkCancelled();
    // The name decides no format, but it does tell a damaged array from a stray note.
    if (!outcome && (outcome.error().kind() != ErrorKind::Unrecognised || isNpyName(key)))
        part.arrays.push_back({.name = loneArrayName(key), .layout = Unreadable{outcome.error(), "unknown"}});
    return part;
}

SourcePtr open(const Input& input, Job& job) {
    std::vector<std::string> keys = input.store->keys(job);
    std::erase_if(keys, [](const std::string& key) { return key.starts_with("__MACOSX/"); });
    std::vector<Listing> parts(keys.size());
    job.forEach(std::ssize(keys), [&](int64_t i) { parts[i] = listFile(input, keys[i], job); });

    Listing listing{.format = input.store->kind()};
    if (listing.format == "zip" && (keys.empty() || std::ranges::any_of(keys, isNpyName)))
        listing.format = "npz";
    for (Listing& part : parts) {
        std::ranges::move(part.arrays, std::back_inserter(listing.arrays));
        std::ranges::move(part.problems, std::back_inserter(listing.problems));
    }
    const auto others = std::ranges::count_if(parts, [](const Listing& part) { return part.arrays.empty(); });
    if (others > 0)
        listing.attributes.emplace_back("files without arrays", formatCount(others));
    return listedSource(std::move(listing));
}

} // namespace

const Format collectionFormat{[](const Input& input, Job&) { return !input.file.bytes; }, open};

} // namespace tg
