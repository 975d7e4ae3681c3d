#pragma once

#include "core/samples/table/sample_table.h"

namespace tg {

/// The columns by which the rows of another source find their samples. Without names, they go by position.
struct JoinKey {
    std::string ours;
    std::string theirs;
    bool operator==(const JoinKey&) const = default;
};

/// What a join did, and what it left out.
struct JoinReport {
    std::vector<std::string> added;
    /// Nothing if it went by position.
    std::optional<JoinKey> key;
    /// By key: samples that have no row there, and so have missing values; and rows that have no sample.
    int64_t samplesWithoutRow = 0;
    int64_t rowsWithoutSample = 0;
    /// If it has labels too: their column, and how many are not the samples' own. Many are a sign that it was
    /// written in another order, as by a loader that shuffles.
    std::string theirLabels;
    int64_t otherLabels = 0;
    /// The arrays of another length, each with that length.
    std::vector<std::pair<std::string, int64_t>> otherLengths;
};

/// Whether it has the form of a column of keys.
bool mayBeKeys(const Array& array);

/// The arrays of `other` that `joinColumns` would consider, under the names that a JoinKey gives them.
SampleTable joinableColumns(const SampleTable& table, const Source& other, const Location& location,
                            Job& job);

/// Adds the arrays of `other` as columns. If it has a group with the name of the table's split, it adds
/// those. A file's one array takes the file's name, and a name that is taken gets that in front, as in
/// "eval/label".
///
/// Rows go by `key`, or else by the paths, keys or ids that both sides have, or else by position. Two paths
/// match if one ends with the other. Throws Usage if nothing fits, or if a key is there twice.
JoinReport joinColumns(SampleTable& table, const SourcePtr& other, const Location& location,
                       const std::optional<JoinKey>& key, Job& job);

} // namespace tg
