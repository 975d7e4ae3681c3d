#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

namespace tg {
class Job;
}

// The positions of up to 2^31 keys in sorted order. Those of equal keys rise.
namespace tg::query {

std::vector<uint64_t> stableOrder(std::span<const uint64_t> keys, Job& job);
/// By their bytes.
std::vector<uint64_t> stableOrder(std::span<const std::string> keys, bool isDescending, Job& job);

} // namespace tg::query
