#pragma once

#include "core/analysis/diff/difference.h"

namespace tg {

/// With their doubles, two runs of this length stay in the first-level cache.
inline constexpr int64_t differenceRunLength = 2048;

/// Compares two runs of real numbers in vectors of doubles. So 64-bit integers round, and the figures
/// of extreme float64 values overflow or vanish, though not their counts.
Difference differenceInDoubles(const Block& a, const Block& b, Tolerance tolerance);

} // namespace tg
