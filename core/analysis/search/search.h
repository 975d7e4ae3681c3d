#pragma once

#include "core/analysis/search/condition.h"

namespace tg {

struct Match {
    int64_t position = 0; ///< Row-major in the box that was searched.
    std::array<char, 16> stored{};
    DType dtype = DType::UInt8;

    /// A block of the one value.
    Block value() const;
    /// In the array.
    Index indexIn(const Box& box) const;
};

/// The number of the record that holds `index`, if the array runs across records.
std::optional<int64_t> recordAt(const Array& array, const Index& index, Job& job);

struct Matches {
    int64_t total = 0;
    std::vector<Match> first; ///< By rising position.
};

/// Counts every match in one pass, and keeps the first `limit`. No string matches, and the fill of
/// a sparse array is counted without being expanded.
Matches findMatches(const Array& array, const Box& box, const Condition& condition, int64_t limit, Job& job);

/// Up to `limit` matches, from the position `from` on. It reads little beyond the last of them.
std::vector<Match> matchesFrom(const Array& array, const Box& box, const Condition& condition, int64_t from,
                               int64_t limit, Job& job);

/// The last match that lies before the position `end`.
std::optional<Match> matchBefore(const Array& array, const Box& box, const Condition& condition, int64_t end,
                                 Job& job);

} // namespace tg
