#pragma once

#include <cstdint>
#include <span>

namespace tg {

/// Makes `count` items from `planes` runs of `count` bytes, each of which gives every item one byte.
void interleave(const uint8_t* from, int64_t planes, int64_t count, uint8_t* to);
/// The same for runs that lie apart.
void interleave(std::span<const uint8_t* const> planes, int64_t count, uint8_t* to);

} // namespace tg
