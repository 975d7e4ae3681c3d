#pragma once

#include "core/analysis/scan/source_scan.h"
#include "core/analysis/search/search.h"

namespace tg {

// Searches across the arrays of some scans, which spares them reading those that cannot match. They leave
// out arrays that cannot or may not be read.

/// Scans end to end, with their rows numbered through.
class ScanList {
public:
    explicit ScanList(std::vector<std::shared_ptr<SourceScan>> scans = {});

    const std::vector<std::shared_ptr<SourceScan>>& scans() const { return m_scans; }
    size_t rowCount() const { return m_firstRows.back(); }
    size_t firstRowOf(size_t scan) const { return m_firstRows[scan]; }
    /// The number of the scan that has a row, and the row's number there.
    std::pair<size_t, size_t> placeOf(size_t row) const;
    const ArrayPtr& array(size_t row) const;

private:
    std::vector<std::shared_ptr<SourceScan>> m_scans;
    std::vector<size_t> m_firstRows{0};
};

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
    std::optional<std::pair<size_t, Error>> firstFailure; ///< With its row.
    /// The counts that took a pass over an array, and hold whatever is searched beside it.
    std::map<const Array*, std::pair<std::weak_ptr<const Array>, int64_t>> ofArrays;

    int64_t total() const { return before.back(); }
    /// From 1, among all matches, if that is known.
    std::optional<int64_t> numberOf(const Stop& stop) const;
};

/// It takes over what `earlier`, which is of the same query, has counted in the very same arrays.
MatchCounts countMatches(const ScanList& scans, const Query& query, Job& job,
                         const MatchCounts& earlier = {});

enum class Direction { Forward, Backward };

/// The match beside `from`, going round at the ends. From a row, the walk begins with that row's first or
/// last. Nothing if there is no match at all.
std::optional<Stop> nextStop(const ScanList& scans, const Query& query,
                             const std::variant<size_t, Stop>& from, Direction direction, Job& job);

} // namespace tg
