#pragma once

#include "core/source/source.h"

namespace tg {

struct GroupSummary {
    std::string name;
    Totals totals;
    Attributes attributes;
};

/// The source itself, named "", and then each of its groups in the order of the tree.
std::vector<GroupSummary> summariseGroups(const Source& source, Job& job);

/// Stops at the largest int64.
Totals sumOf(const Totals& a, const Totals& b);

/// The text of a sum, after "≥ " if the sum leaves something out.
std::string atLeast(bool isPartial, const std::string& sum);

} // namespace tg
