#include "core/formats/cifar/batch_set.h"

#include "core/engine/concatenation.h"
#include "core/formats/cifar/class_names.h"
#include "core/text/text.h"
#include "core/work/job.h"

#include <fmt/format.h>

namespace tg::cifar {
namespace {

constexpr int trainingBatches = 5;

/// Training batches come first. Some sets that are packed like CIFAR-10 have more than five.
std::vector<BatchName> namesLike(const BatchName& kind) {
    std::vector<BatchName> names;
    for (int number = 1; number <= (kind.classes == 10 ? 9 : 1); ++number)
        names.push_back({kind.classes, kind.isBinary, false, number});
    names.push_back({kind.classes, kind.isBinary, true});
    return names;
}

bool isPublishedFolder(std::string_view folder) {
    return std::ranges::any_of(publishedFolders,
                               [&](std::string_view name) { return folder.ends_with(name); });
}

bool isBatch(const Store& store, const std::string& key, const BatchName& name, Job& job) {
    const Result<bool> verdict = attempt([&] {
        const StoredFile file = store.open(key, job);
        if (!file.bytes || name.isBinary)
            return file.bytes && looksLikeBinaryBatch(*file.bytes, name.classes, job);
        return beginsAsPickledBatch(file.bytes->peek(0, KiB, job)) &&
               pickledBatch(file, job).classes == name.classes;
    });
    return verdict && *verdict;
}

/// `isPublished` says that the usual names apply where no file gives any.
ClassNames classNamesOf(const Store* store, const BatchSet& set, bool isPublished, Listing& listing,
                        Job& job) {
    ClassNames names = isPublished ? publishedClassNames(set.kind.classes) : ClassNames();
    for (const std::string& name : store ? metaFilesOf(set.kind) : std::vector<std::string>()) {
        const Result<ByteSourcePtr> file = attempt([&] { return store->open(set.folder + name, job).bytes; });
        if (!file || !*file)
            continue;
        const Result<ClassNames> own = attempt([&] { return classNamesIn(name, *file, job); });
        if (!own) {
            listing.warnings.push_back(own.error().within(name));
            return {};
        }
        for (const auto& [array, categories] : *own)
            names[array] = categories;
    }
    return names;
}

void addSplit(Listing& listing, const std::string& split, const std::vector<Batch>& batches,
              const ClassNames& names, const std::string& omission) {
    for (const char* name : {"images", "labels", "coarse_labels", "filenames"}) {
        std::vector<ArrayPtr> parts;
        int64_t rows = 0;
        for (const Batch& batch : batches) {
            rows += batch.rows();
            if (const auto part = std::ranges::find(batch.arrays, name, &Array::name);
                part != batch.arrays.end())
                parts.push_back(std::make_shared<const Array>(*part));
        }
        if (parts.empty())
            continue;
        Result<Array> joined = attempt([&] {
            if (parts.size() != batches.size())
                fail(ErrorKind::Damaged, "only some of the batches have it");
            return parts.size() == 1 ? *parts[0] : concatenated(name, parts);
        });
        if (!joined)
            joined = Array{.shape = {rows}, .layout = Unreadable{joined.error(), "unknown"}};
        Array& array = *joined;
        array.name = split + "/" + name;
        array.omission = omission;
        if (const auto categories = names.find(name); categories != names.end())
            array.categories = categories->second;
        listing.arrays.push_back(std::move(array));
    }
}

} // namespace

std::vector<std::string> BatchSet::keys() const {
    std::vector<std::string> all = metaFilesOf(kind);
    for (const BatchName& name : namesLike(kind))
        all.push_back(name.text());
    for (std::string& key : all)
        key.insert(0, folder);
    return all;
}

std::vector<BatchSet> setsAmong(const Store& store, const std::vector<std::string>& keys, Job& job) {
    std::map<std::tuple<std::string, int, bool>, BatchSet> found;
    for (const std::string& key : keys) {
        const std::optional<BatchName> name = BatchName::of(key);
        if (!name || key.starts_with("__MACOSX/"))
            continue;
        job.checkCancelled();
        const std::string folder = key.substr(0, key.rfind('/') + 1);
        const std::tuple identity(folder, name->classes, name->isBinary);
        if (!found.contains(identity) && (isPublishedFolder(folder) || isBatch(store, key, *name, job)))
            found[identity] = {folder, *name};
    }
    std::vector<BatchSet> sets;
    for (const auto& [identity, set] : found)
        sets.push_back(set);
    return sets;
}

Listing listSet(const Store& store, const BatchSet& set, Job& job) {
    Listing listing{.format = set.format()};
    std::array<std::vector<Batch>, 2> splits;
    std::array<std::vector<std::string>, 2> lacking;
    const auto report = [&](const BatchName& name, const Error& error, bool lacksImages) {
        listing.problems.push_back(error.within(printable(set.folder + name.text())));
        if (lacksImages)
            lacking[name.isTest ? 1 : 0].push_back(inQuotes(name.text()));
    };
    std::vector<std::pair<BatchName, int64_t>> sound;
    bool isPublished = isPublishedFolder(set.folder);
    for (const BatchName& name : namesLike(set.kind)) {
        Result<std::optional<Batch>> read = attempt([&]() -> std::optional<Batch> {
            const StoredFile file = store.open(set.folder + name.text(), job);
            if (!file.bytes && name.number > trainingBatches)
                return std::nullopt;
            if (!file.bytes)
                fail(ErrorKind::Damaged, "the batch is missing");
            Batch batch = name.isBinary ? binaryBatch(file, name.classes, job) : pickledBatch(file, job);
            if (batch.classes != name.classes)
                fail(ErrorKind::Damaged, "it is a batch of CIFAR-{}", batch.classes);
            return batch;
        });
        job.checkCancelled();
        if (!read)
            report(name, read.error(), true);
        if (!read || !*read)
            continue;
        const Batch& batch = splits[name.isTest ? 1 : 0].emplace_back(std::move(**read));
        isPublished |= batch.seemsPublished(name);
        if (batch.problem)
            report(name, *batch.problem, batch.problem->isDamage());
        else if (name.isBinary)
            sound.emplace_back(name, batch.rows());
    }
    // A binary file that was cut between two images shows it only beside the others.
    const auto isWhole = [](const auto& batch) { return batch.second == batch.first.publishedRows(); };
    for (const auto& [name, rows] : sound) {
        if (rows < name.publishedRows() && std::ranges::any_of(sound, isWhole))
            report(name,
                   {ErrorKind::Truncated,
                    fmt::format("the file is truncated: it has {} of {}", formatCount(rows),
                                formatCount(name.publishedRows(), "image"))},
                   true);
    }
    const ClassNames names = classNamesOf(&store, set, isPublished, listing, job);
    for (const size_t split : {0, 1}) {
        const std::string omission = fmt::format("it lacks samples of {}", fmt::join(lacking[split], ", "));
        addSplit(listing, split == 0 ? "train" : "test", splits[split], names,
                 lacking[split].empty() ? "" : omission);
    }
    return listing;
}

Listing listBatch(Batch batch, const BatchName& name, const Store* store, const std::string& key, Job& job) {
    const BatchSet set{key.substr(0, key.rfind('/') + 1), name};
    Listing listing{.format = set.format()};
    if (!batch.label.empty())
        listing.attributes = {{"batch_label", batch.label}};
    if (batch.problem)
        listing.problems.push_back(*batch.problem);
    const ClassNames names = classNamesOf(store, set, batch.seemsPublished(name), listing, job);
    addSplit(listing, name.isTest ? "test" : "train", {std::move(batch)}, names, "");
    return listing;
}

} // namespace tg::cifar
