#pragma once

#include "core/analysis/search.h"
#include "core/analysis/source_scan.h"

namespace tg {

// Searches across the arrays of a scan, which spares them reading those that cannot match. They leave
// out arrays that cannot or may not be read.

/// One match on a walk from each to the next.
struct Stop {
    size_t row = 0;
    Match match;
    /// Among the matches of its array: 1 is the first, -1 the last, and 0 unknown.
    int64_t number = 0;
};

struct MatchCounts {
    /// For each row the matches in all rows before it, and lastly the total.
    std::vector<int64_t> before{0};
    int64_t arraysWithMatches = 0;
    int64_t unreadable = 0;
    std::optional<Error> firstFailure;

    int64_t total() const { return before.back(); }
    /// From 1, among all matches, if that is known.
    std::optional<int64_t> numberOf(const Stop& stop) const;
};

MatchCounts countMatches(SourceScan& scan, const Query& query, Job& job);

enum class Direction { Forward, Backward };

/// The match beside `from`, going round at the ends. From a row, the walk begins with that row's first or
/// last. Nothing if there is no match at all.
std::optional<Stop> nextStop(SourceScan& scan, const Query& query, const std::variant<size_t, Stop>& from,
                             Direction direction, Job& job);

} // namespace tg
