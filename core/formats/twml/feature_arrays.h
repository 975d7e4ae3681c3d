#pragma once

#include "core/formats/twml/record_index.h"

#include <array>

namespace tg::twml {

/// The ways in which one feature is an array across the records that have it.
enum class Across {
    Stacked, ///< Numbers of one shape, or pictures, along a new first axis.
    Joined,  ///< Any others, end to end. Only where records are too many to take one by one.
    Rows,    ///< The records' numbers, for a stacked feature that some lack.
};

inline constexpr std::array allAcross{Across::Stacked, Across::Joined, Across::Rows};

/// "features", "values" or "rows".
std::string groupOf(Across across);

/// `contents` is complete, here and below.
bool hasArray(const Contents& contents, const FeatureTally& feature, Across across);

/// The number of the record behind a row.
using RecordOfRow = std::function<int64_t(int64_t, Job&)>;

/// An axis of `rows` positions whose coordinates are the numbers of records.
Axis recordAxis(int64_t rows, RecordOfRow recordOfRow);

/// What an array of the feature lacks because the file is damaged. Empty if nothing.
std::string omissionOf(const Contents& contents, const FeatureTally& feature);

/// Strings of shape (N,) or (N, 1) as the pictures that they hold.
Array picturesInRecords(Array files);

Array arrayAcross(const std::shared_ptr<const RecordIndex>& index, const Contents& contents,
                  const IndexedFeature& feature, Across across, const std::string& label);

/// The table that has a row for each record, and a column for each feature.
inline constexpr std::string_view tableName = "table";

/// One column of it, which is missing where a record lacks the feature. If the feature's shape varies, it is
/// an array of items. `contents` is complete.
Array featureColumn(const std::shared_ptr<const RecordIndex>& index, const Contents& contents,
                    const IndexedFeature& feature, const std::string& label);

} // namespace tg::twml
