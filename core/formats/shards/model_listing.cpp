#include "core/formats/shards/model_listing.h"

#include "core/formats/kept_sources.h"
#include "core/formats/shards/shard_index.h"
#include "core/text/text.h"
#include "core/work/job.h"

#include <algorithm>
#include <set>
#include <unordered_map>

namespace tg {
namespace {

struct Shard {
    std::string key;
    SourcePtr source;
    std::optional<Error> failure;
};

SourcePtr openMember(const Input& input, const std::string& key, Job& job) {
    const auto open = [&](const StorePtr& store, Job&) {
        const StoredFile file = store ? store->open(key, job) : StoredFile();
        if (!file.bytes)
            fail(ErrorKind::Damaged, "the file is missing");
        return openStoredFile(file, store, key, input.depth + 1, job);
    };
    return input.kept ? input.kept->open(input.store, key, job, open) : open(input.store, job);
}

void openShard(const Input& input, const std::string& indexKey, const std::string& name, Shard& shard,
               Job& job) {
    const auto outcome = attempt([&] {
        requireInsideFolder(input.store.get(), indexKey, name, job);
        shard.source = openMember(input, shard.key, job);
    });
    job.checkCancelled();
    if (outcome)
        return;
    // The index says that tensors belong there, so a file of no format is a fault.
    const ErrorKind kind = outcome.error().kind();
    shard.failure = outcome.error()
                        .withKind(kind == ErrorKind::Unrecognised ? ErrorKind::Damaged : kind)
                        .within("shard " + inQuotes(name));
}

void addTensor(Listing& listing, const Array& array, const Shard& shard) {
    Array& added = listing.arrays.emplace_back(array);
    added.header.emplace_back("file", shard.key);
    added.origin.files.insert(added.origin.files.begin(), shard.key);
}

/// Shards repeat each other's metadata.
void addFacts(Listing& listing, const Shard& shard, std::set<Attribute>& known, Job& job) {
    listing.format = shard.source->format();
    for (const auto& field : shard.source->attributes()) {
        if (known.insert(field).second)
            listing.attributes.push_back(field);
    }
    for (const Error& problem : shard.source->problems(job))
        listing.problems.push_back(problem.within(printable(shard.key)));
    for (const Error& warning : shard.source->warnings(job))
        listing.warnings.push_back(warning.within(printable(shard.key)));
    for (const auto& [kind, count] : shard.source->passedOver())
        listing.passedOver[kind] += count;
}

} // namespace

Listing listSharded(const Input& input, const std::string& indexKey, const ShardIndex& index, Job& job) {
    std::map<std::string, Shard> shards;
    std::vector<std::pair<const std::string, Shard>*> queue;
    for (const auto& [tensor, name] : index.shardOfTensor) {
        if (const auto [shard, isNew] = shards.try_emplace(name); isNew) {
            shard->second.key = shardKey(indexKey, name);
            queue.push_back(&*shard);
        }
    }
    if (std::ssize(queue) > limits::parts)
        fail(ErrorKind::OverLimit, "the index names more than the limit of {} shards",
             formatCount(limits::parts));
    job.forEach(
        std::ssize(queue),
        [&](int64_t i) { openShard(input, indexKey, queue[i]->first, queue[i]->second, job); },
        input.store && input.store->isRemote() ? Workload::Waiting : Workload::Decoding);

    // The shards' own format replaces this guess, if any of them opens.
    Listing listing{.format = indexKey.find(".bin.") != indexKey.npos ? "pytorch" : "safetensors",
                    .attributes = index.metadata};
    listing.attributes.emplace_back("shards", ItemCount{std::ssize(shards)});
    listing.arrays.reserve(index.shardOfTensor.size());
    std::unordered_map<std::string_view, const Shard*> indexed;
    for (const auto& [tensor, name] : index.shardOfTensor) {
        const Shard& shard = shards.at(name);
        indexed.try_emplace(tensor, &shard);
        if (const ArrayPtr array = shard.source ? shard.source->find(tensor, job) : nullptr) {
            addTensor(listing, *array, shard);
            continue;
        }
        const Error reason = shard.failure.value_or(
            Error(ErrorKind::Damaged,
                  fmt::format("the index puts it in shard {}, which lacks it", inQuotes(name))));
        listing.arrays.push_back({.name = tensor, .layout = Unreadable{reason, "unknown"}});
    }
    std::set<Attribute> known(listing.attributes.begin(), listing.attributes.end());
    for (const auto& [name, shard] : shards) {
        if (shard.failure) {
            listing.problems.push_back(*shard.failure);
            continue;
        }
        addFacts(listing, shard, known, job);
        // Loaders take all of a shard, also what the index forgot.
        for (const ArrayPtr& array : shard.source->allArrays(job)) {
            const auto home = indexed.find(array->name);
            if (home != indexed.end() && home->second == &shard)
                continue;
            addTensor(listing, *array, shard);
            if (home != indexed.end()) // The index gives the name to another shard's tensor.
                listing.arrays.back().name.insert(0, name + "/");
        }
    }
    return listing;
}

Listing listWhole(const Input& input, const std::string& key, Job& job) {
    const Shard whole{key, openMember(input, key, job)};
    Listing listing;
    std::set<Attribute> known;
    addFacts(listing, whole, known, job);
    for (const ArrayPtr& array : whole.source->allArrays(job))
        addTensor(listing, *array, whole);
    return listing;
}

} // namespace tg
