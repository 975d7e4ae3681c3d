#include "core/formats/cifar/cifar.h"

#include "core/engine/slicer.h"
#include "core/formats/cifar/batch_set.h"
#include "core/formats/collection/collection.h"
#include "core/formats/pickle/pickle_file.h"
#include "core/formats/pytorch/embedded.h"
#include "core/formats/support/late_problems.h"
#include "core/text/text.h"
#include "core/work/job.h"

#include <filesystem>
#include <unordered_set>

namespace tg::cifar {
namespace {

/// In the order of `publishedFolders`.
constexpr auto publishedArchives =
    std::to_array<std::string_view>({"cifar-10-python.tar.gz", "cifar-10-binary.tar.gz",
                                     "cifar-100-python.tar.gz", "cifar-100-binary.tar.gz"});

/// The folder that a download unpacks to, if `key` has the name of one.
std::optional<std::string> unpackedFolderOf(const std::string& key) {
    const size_t start = key.rfind('/') + 1;
    const auto* archive = std::ranges::find(publishedArchives, std::string_view(key).substr(start));
    if (archive == publishedArchives.end())
        return std::nullopt;
    return key.substr(0, start) + std::string(publishedFolders[archive - publishedArchives.begin()]);
}

/// Every folder is asked about, and one may hold millions of pictures. So on disk this looks only for the
/// usual names, in the few folders that are nearest to the top.
std::vector<std::string> likelyKeys(const Store& store, Job& job) {
    namespace fs = std::filesystem;
    const std::optional<std::string> inside = store.pathOnDisk("train");
    if (!inside)
        return store.keys(job);
    const fs::path root = fs::path(*inside).parent_path();
    constexpr size_t mostFolders = 32;
    constexpr int mostEntries = 64;
    std::vector<std::string> folders{""};
    std::error_code ignored;
    for (size_t next = 0; next < folders.size(); ++next) {
        fs::directory_iterator entry(root / folders[next], ignored);
        for (int seen = 0; seen < mostEntries && folders.size() < mostFolders && entry != end(entry);
             ++seen) {
            if (const std::string name = entry->path().filename();
                !name.starts_with('.') && entry->is_directory(ignored))
                folders.push_back(folders[next] + name + "/");
            entry.increment(ignored);
        }
    }
    folders.insert(folders.end(), publishedFolders.begin(), publishedFolders.end());
    std::vector<std::string_view> names{
        "data_batch_1",     "data_batch_2",     "test_batch",     "train",     "test",
        "data_batch_1.bin", "data_batch_2.bin", "test_batch.bin", "train.bin", "test.bin"};
    names.insert(names.end(), publishedArchives.begin(), publishedArchives.end());
    std::vector<std::string> keys;
    for (const std::string& folder : folders) {
        for (const std::string_view name : names) {
            // A store may be a subset of the folder's files.
            if (std::string key = folder + std::string(name); fs::is_regular_file(root / key, ignored)) {
                if (const auto file = attempt([&] { return store.open(key, job).bytes; }); file && *file)
                    keys.push_back(std::move(key));
            }
        }
    }
    return keys;
}

SourcePtr openMember(const Input& input, const std::string& key, Job& job) {
    const StoredFile file = input.store->open(key, job);
    if (!file.bytes)
        fail(ErrorKind::Changed, "the file has gone");
    return openStoredFile(file, input.store, key, input.depth + 1, job);
}

Listing listArchive(const Input& input, const std::string& key, Job& job) {
    Result<Listing> listing = attempt([&] { return listingOf(*openMember(input, key, job), job); });
    job.checkCancelled();
    if (!listing)
        listing = Listing{.format = storeKindName(input.store->kind()), .problems = {listing.error()}};
    for (Error& problem : listing->problems)
        problem = problem.within(printable(key));
    pytorch::dropRecipes(*listing);
    return std::move(*listing);
}

/// torchvision and Keras keep the download beside what they have unpacked from it.
struct SpareArchive {
    std::string key;
    std::vector<Array> unpacked;

    void requireSame(const Input& input, Job& job) const {
        const SourcePtr archive = openMember(input, key, job);
        if (const std::vector<Error> problems = archive->problems(job); !problems.empty())
            throw problems.front();
        for (const ArrayPtr& packed : archive->allArrays(job)) {
            const auto shown = std::ranges::find(unpacked, packed->name, &Array::name);
            bool isSame = shown != unpacked.end() && shown->shape == packed->shape && !packed->shape.empty();
            constexpr int64_t step = 1000;
            for (int64_t row = 0; isSame && row < packed->shape[0]; row += step) {
                Box box = wholeBox(packed->shape);
                box[0] = {row, 1, std::min(step, packed->shape[0] - row)};
                isSame = readBox(*packed, box, job).data.text() == readBox(*shown, box, job).data.text();
            }
            if (!isSame)
                fail(ErrorKind::Unsupported,
                     "it differs from the unpacked batches, which are shown in its place; open it by itself");
        }
    }
};

/// The files that are no part of CIFAR, in the format that they would have alone.
Listing listOthers(const Input& input, std::vector<std::string> keys, Job& job) {
    const Input rest{.store = subsetOf(input.store, std::move(keys)), .depth = input.depth};
    Result<Listing> listing = attempt([&] { return listingOf(*openInput(rest, job), job); });
    job.checkCancelled();
    return listing ? std::move(*listing) : listCollection(rest, job);
}

SourcePtr openStore(const Input& input, Job& job) {
    std::vector<std::string> keys = input.store->keys(job);
    std::unordered_set<std::string> used;
    // Each with the name of its group, in case it needs one.
    std::vector<std::pair<std::string, Listing>> parts;
    for (const BatchSet& set : setsAmong(*input.store, keys, job)) {
        parts.emplace_back(set.folder.empty() ? set.format() + "/" : set.folder,
                           listSet(*input.store, set, job));
        std::ranges::move(set.keys(), std::inserter(used, used.end()));
    }
    std::vector<SpareArchive> spares;
    for (const std::string& key : keys) {
        const std::optional<std::string> folder = unpackedFolderOf(key);
        if (!folder)
            continue;
        used.insert(key);
        const auto unpacked = std::ranges::find(parts, *folder, &std::pair<std::string, Listing>::first);
        if (unpacked != parts.end() && unpacked->second.problems.empty())
            spares.push_back({key, unpacked->second.arrays});
        else
            parts.emplace_back(key + "/", listArchive(input, key, job));
    }
    if (std::erase_if(keys, [&](const std::string& key) { return used.contains(key); }) == 0)
        return collectionFormat.open(input, job); // What was found lies where no listing goes.
    Listing others = keys.empty() ? Listing() : listOthers(input, std::move(keys), job);
    const bool needsGroups = parts.size() > 1 || std::ranges::any_of(others.arrays, [](const Array& array) {
                                 return array.name.starts_with("train/") || array.name.starts_with("test/");
                             });
    Listing listing{.format = !others.arrays.empty() ? others.format
                              : parts.size() == 1    ? parts[0].second.format
                                                     : storeKindName(input.store->kind())};
    for (auto& [group, part] : parts)
        append(listing, needsGroups ? pytorch::prefixed(std::move(part), group) : std::move(part));
    append(listing, std::move(others));
    for (const SpareArchive& spare : spares)
        listing.attributes.emplace_back(spare.key, "passed over for the unpacked batches");
    // Comparing inflates the whole archive, so it waits until the problems are asked for.
    return withLateProblems(listedSource(std::move(listing)), [input, spares](Job& asking) {
        std::vector<Error> found;
        for (const SpareArchive& spare : spares) {
            if (const auto outcome = attempt([&] { spare.requireSame(input, asking); }); !outcome)
                found.push_back(outcome.error().within(printable(spare.key)));
        }
        return found;
    });
}

/// Only reading a pickle tells whether it is a batch. Any other is listed as a pickle.
SourcePtr openPickle(const Input& input, Job& job) {
    Result<Batch> batch = attempt([&] { return pickledBatch(input.file, job); });
    job.checkCancelled();
    std::optional<BatchName> name = BatchName::of(input.key);
    if (name && batch && (name->classes != batch->classes || name->isBinary))
        name.reset();
    if (!batch || batch->problem || (!name && batch->label.empty()))
        return pickleFormat.open(input, job);
    const BatchName kind = name.value_or(BatchName{batch->classes, false, batch->label.starts_with("test")});
    return listedSource(listBatch(std::move(*batch), kind, input.store.get(), input.key, job));
}

bool isPickle(const Input& input, Job& job) {
    return beginsAsPickledBatch(input.head) && pickle::looksLikePickle(input.head, input.key, job);
}

bool recognises(const Input& input, Job& job) {
    if (input.file.bytes) {
        const std::optional<BatchName> name = BatchName::of(input.key);
        return isPickle(input, job) ||
               (name && name->isBinary && looksLikeBinaryBatch(*input.file.bytes, name->classes, job));
    }
    if (!input.store->canList())
        return false;
    const std::vector<std::string> keys = likelyKeys(*input.store, job);
    return std::ranges::any_of(keys,
                               [](const std::string& key) { return unpackedFolderOf(key).has_value(); }) ||
           !setsAmong(*input.store, keys, job).empty();
}

SourcePtr open(const Input& input, Job& job) {
    if (!input.file.bytes)
        return openStore(input, job);
    const std::optional<BatchName> name = BatchName::of(input.key);
    if (!name || isPickle(input, job))
        return openPickle(input, job);
    return listedSource(
        listBatch(binaryBatch(input.file, name->classes, job), *name, input.store.get(), input.key, job));
}

} // namespace
} // namespace tg::cifar

const tg::Format tg::cifarFormat{cifar::recognises, cifar::open};
