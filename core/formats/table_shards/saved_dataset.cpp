#include "core/formats/table_shards/saved_dataset.h"

#include "core/formats/table_shards/shard_name.h"
#include "core/formats/table_shards/table_shards.h"
#include "core/text/text.h"

#include <algorithm>
#include <set>

namespace tg::table_shards {
namespace {

/// Null if there is no such file, or it does not mention `word`: other programs use these names too.
Json documentWith(std::string_view word, const Store& store, const std::string& key, Job& job) {
    const ByteSourcePtr file = store.open(key, job).bytes;
    if (!file || file->peek(0, 64 * KiB, job).find(word) == std::string::npos)
        return {};
    if (file->size(job) > limits::headerBytes)
        fail(ErrorKind::OverLimit, "{} is over the limit of 256 MiB", inQuotes(key));
    return Json::parse(file->peek(0, file->size(job), job), inQuotes(key));
}

std::vector<std::string> plainNames(const Json& list, std::string_view member, const std::string& key) {
    std::vector<std::string> names;
    for (const Json& item : list.list()) {
        const std::string name(member.empty() ? item.string() : item.at(member).string());
        if (name.empty() || name == "." || name == ".." || name.find_first_of("/\\") != name.npos)
            fail(ErrorKind::Damaged, "{} names {}, which is not in its folder", inQuotes(key),
                 inQuotes(name));
        if (std::ssize(names) == limits::parts)
            fail(ErrorKind::OverLimit, "{} names more than the limit of {} files", inQuotes(key),
                 formatCount(limits::parts));
        names.push_back(name);
    }
    return names;
}

void collectClasses(const Json& feature, const std::string& column,
                    std::map<std::string, Categories>& classes) {
    const std::optional<Json> type = feature.find("_type");
    if (feature.isArray()) {
        collectClasses(feature.items()[0], column, classes);
    } else if (!type || !type->isString()) {
        for (const Json& field : feature.items())
            collectClasses(field, column + (column.empty() ? "" : "/") + std::string(field.key()), classes);
    } else if (const std::optional<Json> names = feature.find("names");
               names && type->text() == "ClassLabel") {
        for (int64_t code = 0; const Json& name : names->items())
            classes[column][code++] = name.text();
    } else if (const std::optional<Json> item = feature.find("feature")) {
        collectClasses(*item, column, classes);
    }
}

} // namespace

std::optional<std::vector<std::string>> savedShardsIn(const Store& store, const std::string& folder,
                                                      Job& job) {
    const std::string key = folder + std::string(datasetStateName);
    const Json state = documentWith("\"_data_files\"", store, key, job);
    const std::optional<Json> files = state.find("_data_files");
    if (!files)
        return std::nullopt;
    if (const std::optional<Json> indices = state.find("_indices_data_files");
        indices && !indices->items().empty())
        fail(ErrorKind::Unsupported, "{} selects rows through a file of indices, which is not applied",
             inQuotes(key));
    std::vector<std::string> keys = plainNames(*files, "filename", key);
    for (std::string& name : keys)
        name.insert(0, folder);
    return keys;
}

std::vector<std::string> savedSplitsIn(const Store& store, const std::string& folder, Job& job) {
    const std::string key = folder + std::string(datasetDictName);
    const std::optional<Json> splits = documentWith("\"splits\"", store, key, job).find("splits");
    return splits ? plainNames(*splits, {}, key) : std::vector<std::string>();
}

std::map<std::string, Categories> savedClassesIn(const Store& store, const std::string& folder, Job& job) {
    std::map<std::string, Categories> classes;
    if (const auto features =
            documentWith("\"features\"", store, folder + "dataset_info.json", job).find("features"))
        collectClasses(*features, {}, classes);
    return classes;
}

std::vector<std::string> savedDatasetKeys(const Store& store, Job& job) {
    std::vector<std::string> keys;
    std::vector<std::string> folders = savedSplitsIn(store, {}, job);
    for (std::string& folder : folders)
        folder += '/';
    if (folders.empty())
        folders.emplace_back();
    else
        keys.emplace_back(datasetDictName);
    for (const std::string& folder : folders) {
        if (const auto shards = savedShardsIn(store, folder, job)) {
            keys.push_back(folder + std::string(datasetStateName));
            keys.insert(keys.end(), shards->begin(), shards->end());
        }
    }
    return keys;
}

std::vector<std::string> byproductsAmong(const std::vector<std::string>& keys) {
    const auto nameOf = [](std::string_view key) { return key.substr(key.rfind('/') + 1); };
    std::set<std::string> described;
    for (const std::string& key : keys) {
        if (nameOf(key) == "dataset_info.json")
            described.insert(folderOf(key));
    }
    std::vector<std::string> byproducts;
    for (const std::string& key : keys) {
        const std::string_view name = nameOf(key);
        if (name == "_metadata" || name == "_common_metadata" ||
            (name.starts_with("cache-") && name.ends_with(".arrow") && described.contains(folderOf(key))))
            byproducts.push_back(key);
    }
    return byproducts;
}

} // namespace tg::table_shards
