#include "core/formats/shards/model_listing.h"

#include "core/formats/shards/shard_index.h"
#include "core/formats/shards/shards.h"
#include "core/work/job.h"

#include <algorithm>
#include <array>

namespace tg {
namespace {

/// The names that transformers, diffusers and PEFT give to each of the two formats.
struct Convention {
    std::array<std::string_view, 2> weights;
    std::string_view settings;
};

constexpr auto conventions = std::to_array<Convention>({
    {{"model.safetensors", "pytorch_model.bin"}, "config.json"},
    {{"diffusion_pytorch_model.safetensors", "diffusion_pytorch_model.bin"}, "config.json"},
    {{"adapter_model.safetensors", "adapter_model.bin"}, "adapter_config.json"},
});

/// A zip of a model's folder has that folder inside it.
std::string modelFolder(const Store& store, std::vector<std::string>& keys) {
    std::erase_if(keys, [](const std::string& key) { return key.starts_with("__MACOSX/"); });
    if (!store.isArchive() || keys.empty())
        return {};
    const std::string folder = keys.front().substr(0, keys.front().find('/') + 1);
    return std::ranges::all_of(keys, [&](const std::string& key) { return key.starts_with(folder); }) ? folder
                                                                                                      : "";
}

bool isIndex(const Store& store, const std::string& key, Job& job) {
    const auto outcome = attempt([&] {
        const ByteSourcePtr file = store.open(key, job).bytes;
        return file && looksLikeShardIndex(file->peek(0, KiB, job), *file, job);
    });
    job.checkCancelled();
    return outcome && *outcome;
}

} // namespace

std::vector<Weights> weightsIn(const Store& store, Job& job) {
    std::vector<std::string> keys = store.keys(job);
    const std::string folder = modelFolder(store, keys);
    const auto has = [&](const std::string& key) { return std::ranges::find(keys, key) != keys.end(); };
    std::vector<Weights> found;
    for (const Convention& convention : conventions) {
        for (const std::string_view name : convention.weights) {
            const std::string whole = folder + std::string(name);
            const std::string index = whole + ".index.json";
            const bool hasWhole = has(whole) && has(folder + std::string(convention.settings));
            if (has(index) &&
                (!hasWhole || isIndex(store, index, job))) // Reading a bad one says what is wrong.
                found.push_back({index, true});
            if (hasWhole)
                found.push_back({whole});
        }
        // An index may be left from another form of the model.
        if (found.size() > 1)
            std::ranges::stable_partition(found, [&](const Weights& weights) {
                return !weights.isIndex || !isIndexWithoutShards(store, weights.key, job);
            });
        if (!found.empty())
            return found;
    }
    for (const std::string& key : keys) {
        if (key.find('/', folder.size()) == key.npos && key.find("index", folder.size()) != key.npos &&
            key.ends_with(".json") && isIndex(store, key, job))
            found.push_back({key, true});
    }
    return found.size() == 1 ? found : std::vector<Weights>();
}

} // namespace tg
