#pragma once

#include "app/cli/terminal.h"
#include "core/source/group_summary.h"
#include "core/source/records.h"

// How ls prints an array, a group and a feature.
namespace tg::cli {

/// It may read. A failure is given as a field.
Attributes surveyOf(const Array& array, Job& job);

/// `survey` is null except in the long form.
void printArray(JsonPrinter& out, const Array& array, const Attributes* survey);
std::vector<std::string> asRow(const Array& array, bool isLong, Job& job);

/// Its totals and attributes, as members of an object that is open.
void printGroupMembers(JsonPrinter& out, const GroupSummary& group);
void printGroups(const std::vector<GroupSummary>& groups);

std::string asJson(const FeatureSummary& feature);
void printFeatures(const std::vector<FeatureSummary>& features, int64_t records);

} // namespace tg::cli
