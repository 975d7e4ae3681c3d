#pragma once

#include "core/formats/twml/record_index.h"

#include <array>

namespace tg::twml {

/// The ways in which one feature is an array across the records that have it.
enum class Across {
    Stacked, ///< Numbers of one shape, along a new first axis.
    Joined,  ///< Any others, end to end. Only where records are too many to take one by one.
    Rows,    ///< The records' numbers, for a stacked feature that some lack.
};

inline constexpr std::array allAcross{Across::Stacked, Across::Joined, Across::Rows};

/// "features", "values" or "rows".
std::string groupOf(Across across);

/// `contents` is complete, here and below.
bool hasArray(const Contents& contents, const FeatureTally& feature, Across across);

Array arrayAcross(const std::shared_ptr<const RecordIndex>& index, const Contents& contents,
                  const IndexedFeature& feature, Across across, const std::string& label);

} // namespace tg::twml
