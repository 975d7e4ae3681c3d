#pragma once

#include "core/formats/twml/feature_names.h"
#include "core/formats/twml/record_index.h"
#include "core/source/records.h"

namespace tg::twml {

// What the index has found, in words.

std::string labelOf(const FeatureTally& feature, const FeatureNames& names);
/// The best place to look at a feature, so far.
std::string arrayNameOf(const Contents& contents, const FeatureTally& feature, const FeatureNames& names);

Attributes describeFile(const Contents& contents, Container container);
std::vector<FeatureSummary> describeFeatures(const Contents& contents, const FeatureNames& names);
std::vector<RecordFault> describeFaults(const Contents& contents, const FeatureNames& names);

} // namespace tg::twml
