#pragma once

#include "core/array/array.h"

// Where a histogram cuts a column of numbers or times. Values are given by their keys: see column_keys.h.
namespace tg {

__extension__ using WideKey = __int128;

struct RoundEdge {
    /// The least key of a value that a filter finds to be at least `text`.
    WideKey key = 0;
    std::string text;
};

/// Up to about thirty edges in rising order. They reach from `low` to `high`, except where a filter could not
/// spell them. Times lie at multiples of `grain` ticks from one another.
std::vector<RoundEdge> roundEdges(const Array& column, int64_t low, int64_t high, uint64_t grain);

/// A filter reads that of a number back to exactly the same value.
std::string textOfKey(const Array& column, int64_t key);

} // namespace tg
