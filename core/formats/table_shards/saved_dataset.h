#pragma once

#include "core/io/stores/store.h"

// What the files beside the shards say in a folder that Hugging Face's `save_to_disk` wrote.
namespace tg::table_shards {

inline constexpr std::string_view datasetStateName = "state.json";
inline constexpr std::string_view datasetDictName = "dataset_dict.json";

/// The keys of a Dataset's shards, in order. Nothing if `folder` holds no Dataset.
std::optional<std::vector<std::string>> savedShardsIn(const Store& store, const std::string& folder,
                                                      Job& job);

/// The names of a DatasetDict's splits, which are folders. None if `folder` holds no DatasetDict.
std::vector<std::string> savedSplitsIn(const Store& store, const std::string& folder, Job& job);

/// The names of classes that dataset_info.json gives, by column.
std::map<std::string, Categories> savedClassesIn(const Store& store, const std::string& folder, Job& job);

} // namespace tg::table_shards
