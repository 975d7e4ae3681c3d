#include "core/formats/collection/collection.h"
#include "core/formats/distcp/checkpoint.h"
#include "core/formats/distcp/distcp.h"
#include "core/formats/pickle/pickle.h"
#include "core/formats/support/foreign.h"
#include "core/text/text.h"
#include "core/work/job.h"

#include <algorithm>

namespace tg::distcp {
namespace {

const std::string metadataName = ".metadata";

std::string nameOf(const std::string& key) {
    return key.substr(key.rfind('/') + 1);
}

std::string folderOf(const std::string& key) {
    return key.substr(0, key.rfind('/') + 1);
}

/// Only its name tells a shard: its content is just that of other formats, joined.
bool isShardName(std::string_view key) {
    return key.ends_with(".distcp");
}

/// Ranks that save without talking to each other each write their own, such as "__0.metadata".
bool isMetadataOfRank(const std::string& key) {
    return key.ends_with(metadataName) && nameOf(key).starts_with("__");
}

std::vector<std::string> metadataOfRanks(std::vector<std::string> keys) {
    std::erase_if(keys, std::not_fn(isMetadataOfRank));
    std::ranges::sort(keys, naturallyBefore);
    return keys;
}

std::vector<std::string> keysBeside(const Store& store, const std::string& key, Job& job) {
    std::vector<std::string> keys =
        store.canList() ? store.namesIn(folderOf(key), job) : std::vector<std::string>();
    for (std::string& name : keys)
        name.insert(0, folderOf(key));
    return keys;
}

Error lackOfMetadata() {
    return {ErrorKind::Damaged,
            "the distributed checkpoint lacks its hidden file '.metadata', as after an "
            "unfinished save or a copy by '*', so its tensors are unnamed and may be incomplete"};
}

std::vector<Item> itemsIn(const Store& store, const std::string& key, Job& job) {
    return within(printable(nameOf(key)), [&] {
        const ByteSourcePtr file = store.open(key, job).bytes;
        if (const std::string head = file ? file->peek(0, KiB, job) : ""; !pickle::isBinaryPickle(head))
            throw Error(ErrorKind::Damaged, describeForeignFile(head));
        return readMetadata(file, job);
    });
}

/// Joins what the ranks say. Each may have saved values of its own under one name, so any shard that is
/// there already is listed again, below the name of its file.
std::vector<Item> itemsOfAll(const Store& store, const std::vector<std::string>& keys, Job& job) {
    if (keys.size() == 1)
        return itemsIn(store, keys.front(), job);
    std::vector<Item> all;
    std::vector<Item> copies;
    std::map<std::string, size_t> positions;
    std::set<std::pair<size_t, Index>> placed;
    for (const std::string& key : keys) {
        for (Item& item : itemsIn(store, key, job)) {
            const auto [known, isNew] = positions.try_emplace(item.name, all.size());
            if (isNew)
                all.push_back({item.name, item.dtype, item.shape});
            Item& whole = all[known->second];
            whole.problem = whole.problem ? whole.problem : item.problem;
            const bool agrees = whole.dtype == item.dtype && whole.shape == item.shape;
            for (Shard& shard : item.shards) {
                const bool isEmpty = std::ranges::count(shard.shape, 0) > 0;
                if (isEmpty || (agrees && placed.emplace(known->second, shard.origin).second)) {
                    whole.shards.push_back(std::move(shard));
                    continue;
                }
                const std::string file = shard.extent ? shard.extent->file : nameOf(key);
                Item& copy = copies.emplace_back(Item{file + "/" + item.name, item.dtype, shard.shape});
                copy.shards = {{Index(shard.shape.size(), 0), shard.shape, shard.extent}};
            }
        }
    }
    std::ranges::move(copies, std::back_inserter(all));
    return all;
}

/// The files that describe the checkpoint in `folder`, among `keys` or hidden beside them.
std::vector<std::string> metadataIn(const Store& store, const std::string& folder,
                                    const std::vector<std::string>& keys, Job& job) {
    const bool hasShards = std::ranges::any_of(keys, isShardName);
    // Other programs use these names too. Beside shards, such a file is theirs even if it is damaged.
    const auto isOurs = [&](const std::string& key) {
        const Result<bool> outcome = attempt([&] {
            const ByteSourcePtr file = store.open(key, job).bytes;
            return file && (hasShards || looksLikeMetadata(file->peek(0, KiB, job)));
        });
        job.checkCancelled();
        return outcome ? *outcome : hasShards && store.canList();
    };
    if (isOurs(folder + metadataName))
        return {folder + metadataName};
    std::vector<std::string> ofRanks = metadataOfRanks(keys);
    std::erase_if(ofRanks, std::not_fn(isOurs));
    return ofRanks;
}

bool recognises(const Input& input, Job&) {
    return looksLikeMetadata(input.head);
}

SourcePtr open(const Input& input, Job& job) {
    // In a folder, this is a copy under another name, or what an earlier or unfinished save has left.
    if (input.depth > 0)
        return listedSource(
            {.format = "pytorch",
             .warnings = {{ErrorKind::Unsupported,
                           "it is metadata that no distributed checkpoint here uses; open it by itself"}}});
    std::vector<std::string> ofRanks;
    if (input.store && isMetadataOfRank(input.key))
        ofRanks = metadataOfRanks(keysBeside(*input.store, input.key, job));
    const std::vector<Item> items =
        ofRanks.empty() ? readMetadata(input.file.bytes, job) : itemsOfAll(*input.store, ofRanks, job);
    std::set<std::string> used;
    return listedSource(listItems(input, input.key, items, used, job));
}

/// Opens the checkpoint that a shard belongs to or, if there is none, the shard alone.
SourcePtr openIfShard(const Input& input, Job& job) {
    const StorePtr& store = input.store;
    const std::string& key = input.key;
    if (!isShardName(key))
        return nullptr;
    Result<std::vector<std::string>> beside = attempt([&] { return keysBeside(*store, key, job); });
    std::vector<std::string> keys = beside && !beside->empty() ? std::move(*beside) : std::vector{key};
    std::optional<Listing> checkpoint = listFolder({.store = store}, folderOf(key), keys, job);
    if (checkpoint && std::ranges::find(keys, key) == keys.end())
        return listedSource(std::move(*checkpoint));
    Listing alone = listingOf(*openStoredFile(input.file, store, key, 1, job), job);
    if (checkpoint && checkpoint->format.empty())
        append(alone, std::move(*checkpoint));
    else
        alone.warnings.emplace_back(ErrorKind::Damaged, "the metadata beside this shard does not name it");
    return listedSource(std::move(alone));
}

} // namespace

std::optional<Listing> listFolder(const Input& input, const std::string& folder,
                                  std::vector<std::string>& keys, Job& job) {
    const std::vector<std::string> metadata = metadataIn(*input.store, folder, keys, job);
    if (metadata.empty())
        return std::ranges::any_of(keys, isShardName) ? std::optional(Listing{.problems = {lackOfMetadata()}})
                                                      : std::nullopt;
    std::set<std::string> used(metadata.begin(), metadata.end());
    Result<Listing> listing = attempt([&] {
        return listItems(input, metadata.front(), itemsOfAll(*input.store, metadata, job), used, job);
    });
    job.checkCancelled();
    std::erase_if(keys, [&](const std::string& key) { return used.contains(key); });
    return listing ? std::move(*listing) : Listing{.problems = {listing.error()}};
}

} // namespace tg::distcp

const tg::Format tg::distcpFormat{
    .recognises = distcp::recognises, .open = distcp::open, .openByName = distcp::openIfShard};
