#pragma once

#include "core/analysis/timeline/timeline_table.h"

namespace tg {

/// The step at which a run went bad.
struct Onset {
    size_t step = 0;
    /// The tensors that went bad there, the likeliest origin first: those that still have finite values, and
    /// of these the one with the fewest bad ones. Logs come last.
    std::vector<size_t> rows;
};

/// What some rows of a table come to.
struct TimelineReport {
    /// A tensor goes bad at the first step where it has a NaN, or more infinities than it began with. So a
    /// mask of -Inf hides no onset. Only if nothing else is bad is it itself the onset.
    std::optional<Onset> onset;
    /// The rows that have gone bad, the earliest first and then as in the onset.
    std::vector<size_t> badRows;
    /// The other rows that have infinities, which they have had from their first step.
    std::vector<size_t> infiniteRows;
    /// How many cells have yet to be read.
    int64_t pending = 0;
    /// All that could not be read.
    Coverage coverage;

    /// "First NaN at step 700 (step_700.pt), in model/fc1.weight[3, 17]". It is an all-clear only if
    /// everything was read.
    std::string headline;
    /// Whole sentences that qualify it.
    std::vector<std::string> notes;
};

TimelineReport reportOn(const TimelineTable& table, std::span<const size_t> rows);

/// "step 700 (step_700.pt)"
std::string describeStep(const TimelineTable::Column& step);
/// "3 NaN and 1 Inf of 4,096 values"
std::string describeBadValues(const TimelineCell& cell);
/// Every figure with all its digits, or why there is none.
std::string describeCell(const TimelineCell& cell);

/// A line for each cell of these rows. It is written whole or not at all, once `beforeCommit` has returned.
void writeTimelineCsv(const TimelineTable& table, std::span<const size_t> rows, const std::string& path,
                      Job& job, const std::function<void()>& beforeCommit = {});

} // namespace tg
