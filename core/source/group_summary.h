#pragma once

#include "core/source/source.h"

namespace tg {

struct GroupSummary {
    std::string name;
    Totals totals;
    Attributes attributes;
    /// How much larger than `totals.bytes` its arrays are once the quantised ones are decoded.
    int64_t expansion = 0;

    int64_t decodedBytes() const { return totals.bytes + std::min(expansion, INT64_MAX - totals.bytes); }
};

/// The source itself, named "", and then each of its groups in the order of the tree.
std::vector<GroupSummary> summariseGroups(const Source& source, Job& job);

/// Stops at the largest int64.
Totals sumOf(const Totals& a, const Totals& b);

/// The text of a sum, after "≥ " if the sum leaves something out.
std::string atLeast(bool isPartial, const std::string& sum);

} // namespace tg
