#pragma once

#include "core/formats/table_shards/joined_table.h"

namespace tg::table_shards {

/// A table, and where it lies among the folders.
struct PlacedFamily {
    Family family;
    std::string folder;
    /// What tells it from others in the folder. Empty if the folder is the table.
    std::string label;
    /// The label, or else the folder, names a split.
    bool isSplit = false;
    /// Its writer spelt the split's name, so "dev" does not become "validation".
    bool isSpeltExactly = false;
};

/// Sorts the files into tables by their names and columns. A file that is in none is a table by itself.
/// `notes` gets what is wrong with the folder as a whole.
std::vector<PlacedFamily> familiesOf(const Store& store, const std::vector<std::string>& keys,
                                     std::vector<TableFile>& files, Company company, Listing& notes,
                                     Job& job);

} // namespace tg::table_shards
