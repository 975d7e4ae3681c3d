#pragma once

#include "core/formats/twml/record_index.h"

namespace tg::twml {

/// One binary, continuous or discrete value.
struct PlainValue {
    int32_t place = 0;  ///< Of its feature in Contents::features.
    int32_t record = 0; ///< From its run's first.
    uint64_t bits = 0;  ///< In the host's byte order.
};

/// Reading a feature decodes whole records. With many features, it pays to decode each run once
/// for all of them, provided that the results fit in the cache.
bool sharesDecoding(const Contents& contents, const FeatureTally& feature, const Job& job);

/// Visits the feature's sound values in one run, in order.
void forEachPlainValue(const RecordIndex& index, const Contents& contents, FeatureKey feature, int32_t run,
                       Job& job, const std::function<void(const PlainValue&)>& visit);

} // namespace tg::twml
