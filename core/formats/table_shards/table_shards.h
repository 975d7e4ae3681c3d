#pragma once

#include "core/io/stores/store.h"
#include "core/source/listed_source.h"

// Files in a folder or archive that together are one table, or the splits of a dataset.
namespace tg::table_shards {

/// A file that is one table, or is named as one and did not open.
struct TableFile {
    std::string key;
    Result<SourcePtr> source;
    /// Set by `join` if the file is now a part of its listing.
    bool isTaken = false;
};

/// What else the source holds. The more that is, the less is guessed, and the more names keep of their paths.
enum class Company { None, OtherArrays, Tensors };

/// Lists the shards of each table end to end, and takes them. `keys` are all those of the folder. The format
/// is that of the shards if they are all that the source holds, and otherwise empty.
Listing join(const Store& store, const std::vector<std::string>& keys, std::vector<TableFile>& files,
             Company company, Job& job);

/// Whether it ends as a file of a table does, such as ".csv.gz". A ".json" must be named as a shard or split.
bool isNamedAsTable(const std::string& key);

/// Those of `keys` that only repeat what shards hold: Parquet's summaries, and a saved dataset's caches.
std::vector<std::string> byproductsAmong(const std::vector<std::string>& keys);

/// The files of what Hugging Face's `save_to_disk` wrote into a folder that cannot be listed. None if it
/// wrote nothing there.
std::vector<std::string> savedDatasetKeys(const Store& store, Job& job);

/// The names that one such as "train-*-of-00003.parquet" stands for. None if it is no such name.
std::vector<std::string> shardsMatching(const std::string& pattern);

} // namespace tg::table_shards
