#include "core/formats/shards/shard_index.h"
#include "core/formats/shards/shards.h"
#include "core/text/text.h"
#include "core/work/job.h"

#include <algorithm>
#include <set>

namespace tg {
namespace {

struct MissingShards {
    std::set<std::string> names;
    size_t all = 0;
};

MissingShards missingShardsOf(const Store& store, const std::string& key, Job& job) {
    const ByteSourcePtr file = store.open(key, job).bytes;
    if (!file || !looksLikeShardIndex(file->peek(0, KiB, job), *file, job))
        return {};
    std::set<std::string> names;
    for (const auto& [tensor, name] : readShardIndex(*file, job).shardOfTensor)
        names.insert(name);
    const size_t all = names.size();
    std::erase_if(names, [&](const std::string& name) {
        const Result<bool> exists = attempt([&] {
            requireInsideFolder(nullptr, key, name, job);
            return store.open(shardKey(key, name), job).bytes != nullptr;
        });
        return exists && *exists;
    });
    return {std::move(names), all};
}

bool hasWeightsBeside(const Store& store, const std::string& key, Job& job) {
    return std::ranges::any_of(store.namesIn(key.substr(0, key.rfind('/') + 1), job),
                               [](const std::string& name) {
                                   return (name.ends_with(".safetensors") || name.ends_with(".bin")) &&
                                          name.find("model") != name.npos;
                               });
}

} // namespace

bool isIndexWithoutShards(const Store& store, const std::string& key, Job& job) {
    const Result<MissingShards> missing = attempt([&] { return missingShardsOf(store, key, job); });
    job.checkCancelled();
    return missing && missing->all > 0 && missing->names.size() == missing->all;
}

Listing checkShardIndexes(const Store& store, const std::vector<std::string>& keys, Job& job) {
    Listing listing;
    for (const std::string& key : keys) {
        // A variant's is named as in "model.safetensors.index.fp16.json".
        if (!key.ends_with(".json") || key.find(".index.", key.rfind('/') + 1) == key.npos)
            continue;
        const auto outcome = attempt([&] {
            const auto [names, all] = missingShardsOf(store, key, job);
            if (names.empty())
                return;
            // A download of only one form of a model often brings another's index along.
            (names.size() == all && hasWeightsBeside(store, key, job) ? listing.warnings : listing.problems)
                .emplace_back(ErrorKind::Damaged,
                              fmt::format("{}: the folder lacks {} of its {}, such as {}", printable(key),
                                          names.size(), formatCount(static_cast<int64_t>(all), "shard"),
                                          inQuotes(*names.begin())));
        });
        job.checkCancelled();
        if (!outcome)
            listing.problems.push_back(outcome.error().within(printable(key)));
    }
    return listing;
}

} // namespace tg
