#include "core/formats/shards/shard_index.h"
#include "core/formats/shards/shard_names.h"
#include "core/formats/shards/shards.h"
#include "core/text/text.h"
#include "core/work/job.h"

#include <algorithm>
#include <set>

namespace tg {
namespace {

void checkIndex(Listing& listing, const Store& store, const std::string& key, bool hasOtherWeights,
                Job& job) {
    const ByteSourcePtr file = store.open(key, job).bytes;
    if (!file || !looksLikeShardIndex(file->peek(0, KiB, job), *file, job))
        return;
    std::set<std::string> names;
    for (const auto& [tensor, name] : readShardIndex(*file, job).shardOfTensor)
        names.insert(name);
    const size_t all = names.size();
    std::erase_if(names, [&](const std::string& name) {
        const Result<bool> exists = attempt([&] {
            requireInsideFolder(nullptr, key, name);
            return store.open(shardKey(key, name), job).bytes != nullptr;
        });
        return exists && *exists;
    });
    if (names.empty())
        return;
    // A download of only one of a model's two formats often brings the other's index along.
    (names.size() == all && hasOtherWeights ? listing.warnings : listing.problems)
        .emplace_back(ErrorKind::Damaged,
                      fmt::format("{}: the folder lacks {} of its {}, such as {}", printable(key),
                                  names.size(), formatCount(static_cast<int64_t>(all), "shard"),
                                  inQuotes(*names.begin())));
}

} // namespace

Listing checkShardIndexes(const Store& store, const std::vector<std::string>& keys, Job& job) {
    Listing listing;
    for (const std::string& key : keys) {
        if (!key.ends_with(".index.json"))
            continue;
        const std::string folder = key.substr(0, key.rfind('/') + 1);
        const std::string_view other = key.ends_with(".bin.index.json") ? ".safetensors" : ".bin";
        const auto outcome = attempt([&] {
            // Those of the model that is the folder itself are no longer among the keys.
            const bool hasOtherWeights =
                std::ranges::any_of(store.namesIn(folder, job), [&](const std::string& name) {
                    return name.ends_with(other) && name.find("model") != name.npos;
                });
            checkIndex(listing, store, key, hasOtherWeights, job);
        });
        job.checkCancelled();
        if (!outcome)
            listing.problems.push_back(outcome.error().within(printable(key)));
    }
    return listing;
}

} // namespace tg
