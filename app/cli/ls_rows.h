#pragma once

#include "core/source/group_summary.h"
#include "core/source/records.h"

// How ls prints an array, a group and a feature.
namespace tg::cli {

/// A long form takes the array's survey, which may read.
std::string asJson(const Array& array, bool isLong, Job& job);
std::vector<std::string> asRow(const Array& array, bool isLong, Job& job);

/// Its totals and attributes, with JSON for values.
Fields membersOf(const GroupSummary& group);
void printGroups(const std::vector<GroupSummary>& groups);

std::string asJson(const ColumnSummary& feature);
void printFeatures(const std::vector<ColumnSummary>& features, int64_t records);

} // namespace tg::cli
