#pragma once

#include "core/formats/table_shards/shard_name.h"
#include "core/formats/table_shards/table_shards.h"

#include <span>

namespace tg::table_shards {

struct Shard {
    TableFile* file = nullptr;
    ShardName name;
    /// Null if the file did not open.
    ArrayPtr table;

    const std::string& key() const { return file->key; }
    const Source& source() const { return **file->source; }
    int64_t rows() const { return table ? table->shape[0] : 0; }
    std::span<const Table::Column> columns() const { return table->table()->columns; }
};

/// The shards of one table, in order.
struct Family {
    std::vector<Shard> shards;
    /// Of the shards that should be there and are not.
    std::vector<std::string> missing;
    int64_t missingCount = 0;
    /// Only their columns say that the files belong together, so the listing tells of the join.
    bool isGuessed = false;
    /// For columns whose shards do not name their classes.
    std::map<std::string, Categories> classes;
};

/// The table as a file of its own would list it, with the faults of the shards. A column on which they
/// disagree is unreadable, and each column of a table that lacks a shard has an omission.
Listing joinedTable(const Family& family, Job& job);

/// Whether both have the same names of columns, in any order.
bool haveSameColumns(const Shard& a, const Shard& b);

/// What keeps the shards from being one table, naming two of them and a column. Nothing if they agree.
std::optional<Error> disagreementIn(const Family& family, Job& job);

} // namespace tg::table_shards
