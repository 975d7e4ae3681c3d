#pragma once

#include "core/array/block.h"

#include <optional>

namespace tg {
class Job;
}

namespace tg::query {

/// Samples with what they are sorted by. `Key` is a string, or bits that rise in the order wanted. Those with
/// equal keys are in the order of their indices.
template <typename Key> struct Ranking {
    std::vector<Key> keys;
    std::vector<int64_t> indices;
    /// Those without a key, which come last.
    std::vector<int64_t> missing;

    /// Takes the samples of a run that are marked. With a `bar`, only those that come before it.
    void take(const Block& values, std::span<const uint8_t> marks, int64_t firstIndex,
              const std::optional<Key>& bar, bool isDescending);
    /// Those of `later` all have higher indices.
    void append(Ranking later);
    /// The first `limit` in order.
    std::vector<int64_t> sorted(int64_t limit, bool isDescending, Job& job) const;
    /// Drops all but those, and leaves the keys in order.
    void trim(int64_t limit, bool isDescending, Job& job);
    int64_t size() const { return std::ssize(indices) + std::ssize(missing); }
};

} // namespace tg::query
