#pragma once

#include "core/formats/twml/record_index.h"

namespace tg::twml {

/// The table that has a row for each record, and a column for each feature.
inline constexpr std::string_view tableName = "table";

/// One column of it, which is missing where a record lacks the feature. If the feature's shape varies, it is
/// an array of items. `contents` is complete.
Array featureColumn(const std::shared_ptr<const RecordIndex>& index, const Contents& contents,
                    const IndexedFeature& feature, const std::string& label);

} // namespace tg::twml
