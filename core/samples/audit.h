#pragma once

#include "core/samples/coverage.h"
#include "core/samples/fingerprints.h"

namespace tg {

/// Samples that hold the same image, in rising order.
struct DuplicateGroup {
    std::vector<SampleRef> samples;
    bool spansSplits = false;
    bool labelsDiffer = false;
};

struct AuditReport {
    /// The splits that were read.
    Dataset dataset;
    /// Samples that have one value throughout.
    std::vector<SampleRef> blank;
    std::vector<BrokenSample> broken;
    /// In the order of their first samples.
    std::vector<DuplicateGroup> duplicates;
    /// If they have been sought: see core/samples/near_duplicates.h.
    std::optional<std::vector<std::vector<SampleRef>>> nearDuplicates;
    /// What the findings do not cover.
    std::vector<LeftOut> unread;

    /// The duplicates that have `trait`, or all of them.
    std::vector<std::vector<SampleRef>> groups(bool DuplicateGroup::*trait = nullptr) const;
    /// Whether its samples are encoded pictures, which alone can be broken.
    bool hasPictures() const;
    bool hasFindings() const {
        return !blank.empty() || !duplicates.empty() || !broken.empty() ||
               (nearDuplicates && !nearDuplicates->empty());
    }
};

/// One pass over the images, which keeps some dozens of bytes for each sample. `unread` is what the caller
/// knows to be missing from `pairs`. It throws only if no split can be read.
AuditReport auditDataset(const std::vector<SamplePair>& pairs, std::vector<LeftOut> unread, Job& job);

/// "10 classes of 6,000 each", or "3 classes, from 12 (class cat) to 90 (class dog)".
std::string describeBalance(const Dataset& dataset, const Split& split);

} // namespace tg
