#pragma once

#include <cstdint>

namespace tg {

/// Makes `count` items from `planes` runs of `count` bytes, each of which gives every item one byte.
void interleave(const uint8_t* from, int64_t planes, int64_t count, uint8_t* to);

} // namespace tg
