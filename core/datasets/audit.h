#pragma once

#include "core/datasets/dataset.h"

namespace tg {

struct SampleRef {
    size_t split = 0; ///< Its place in the dataset.
    int64_t index = 0;
    auto operator<=>(const SampleRef&) const = default;
};

/// Samples with the same dtype, size and bytes, in rising order.
struct DuplicateGroup {
    std::vector<SampleRef> samples;
    bool spansSplits = false;
    bool labelsDiffer = false;
};

struct AuditReport {
    /// Samples that have one value throughout.
    std::vector<SampleRef> blank;
    /// In the order of their first samples.
    std::vector<DuplicateGroup> duplicates;

    /// The duplicates that have `trait`, or all of them.
    std::vector<std::vector<SampleRef>> groups(bool DuplicateGroup::*trait = nullptr) const;
    bool isClean() const { return blank.empty() && duplicates.empty(); }
};

/// One pass over the images, which keeps 32 bytes for each sample.
AuditReport auditDataset(const Dataset& dataset, Job& job);

/// "10 classes of 6,000 each", or "3 classes, from 12 (class cat) to 90 (class dog)".
std::string describeBalance(const Dataset& dataset, const Split& split);

} // namespace tg
