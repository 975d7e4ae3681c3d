#include "core/formats/collection/collection.h"
#include "core/formats/mnist/mnist.h"
#include "core/formats/shards/model_listing.h"
#include "core/formats/shards/shard_index.h"
#include "core/formats/shards/shards.h"
#include "core/text/text.h"
#include "core/work/job.h"

#include <algorithm>
#include <set>

namespace tg {
namespace {

/// Lists the best copy of the model that opens, and `taken` gains its files. Another copy may hold other
/// values, so it is left to be listed as any file is.
Listing listModel(const Input& input, std::set<std::string>& taken, Job& job) {
    std::optional<Listing> model;
    Listing notes{.format = storeKindName(input.store->kind())};
    for (const Weights& weights : weightsIn(*input.store, job)) {
        const std::string& key = weights.key;
        if (model)
            break;
        const auto outcome = attempt([&] {
            if (weights.isIndex) {
                const ShardIndex index = readShardIndex(*input.store->open(key, job).bytes, job);
                model = listSharded(input, key, index, job);
                std::set<std::string> names;
                for (const auto& [tensor, name] : index.shardOfTensor) {
                    if (names.insert(name).second)
                        taken.insert(shardKey(key, name));
                }
            } else if (Listing whole = listWhole(input, key, job);
                       whole.format == "safetensors" || whole.format == "pytorch") {
                model = std::move(whole);
            } else {
                return; // It is an ordinary file with a model's name.
            }
            taken.insert(key);
        });
        job.checkCancelled();
        if (!outcome) {
            taken.insert(key);
            notes.problems.push_back(outcome.error().within(printable(key)));
            notes.arrays.push_back({.name = key, .layout = Unreadable{outcome.error(), "unknown"}});
        }
    }
    if (!model)
        return notes;
    notes.arrays.clear();
    append(*model, std::move(notes));
    return std::move(*model);
}

/// Files beside the model, such as an optimiser's state, have the names that any folder gives them.
void addOtherFiles(Listing& listing, const Input& input, const std::set<std::string>& taken, Job& job) {
    std::vector<std::string> keys = input.store->keys(job);
    std::erase_if(keys, [&](const std::string& key) { return taken.contains(key); });
    const Input rest{
        .store = subsetOf(input.store, std::move(keys)), .depth = input.depth, .kept = input.kept};
    Listing others = mnistFormat.recognises(rest, job) ? listingOf(*mnistFormat.open(rest, job), job)
                                                       : listCollection(rest, job);
    std::set<std::string_view> names;
    for (const Array& array : others.arrays)
        names.insert(array.name);
    // Of two arrays with one name, the first keeps it.
    if (std::ranges::any_of(listing.arrays, [&](const Array& array) { return names.contains(array.name); }))
        std::swap(listing.arrays, others.arrays);
    append(listing, std::move(others));
}

/// Inside another folder or zip, the shards are listed as the files that they are.
bool recognises(const Input& input, Job& job) {
    if (input.depth > 0)
        return false;
    if (input.file.bytes)
        return looksLikeShardIndex(input.head, *input.file.bytes, job);
    return input.store->canList() && !weightsIn(*input.store, job).empty();
}

SourcePtr open(const Input& input, Job& job) {
    if (input.file.bytes) {
        const ShardIndex index =
            within("the shard index", [&] { return readShardIndex(*input.file.bytes, job); });
        return listedSource(listSharded(input, input.key, index, job));
    }
    std::set<std::string> taken;
    Listing listing = listModel(input, taken, job);
    addOtherFiles(listing, input, taken, job);
    return listedSource(std::move(listing));
}

} // namespace

const Format shardsFormat{recognises, open};

} // namespace tg
