#pragma once

#include "core/array/bytes.h"

#include <cstdint>
#include <vector>

namespace tg {

/// One loop of a copy: `count` steps, each `from` bytes in the source and `to` in the target.
struct CopyAxis {
    int64_t count = 1;
    int64_t from = 0;
    int64_t to = 0;
};

/// Drops loops of one step, and joins neighbours that walk both sides as one. Outermost first.
/// At least one loop remains.
std::vector<CopyAxis> joinedAxes(const std::vector<CopyAxis>& axes);

/// The same bytes in memory of their own, aligned for any value.
Bytes copyOf(const Bytes& bytes);

void copyStrided(const uint8_t* from, uint8_t* to, std::vector<CopyAxis> axes, int64_t itemSize);

} // namespace tg
