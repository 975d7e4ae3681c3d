#pragma once

#include <array>
#include <cstdint>
#include <vector>

namespace tg {

/// Labels run from 0 to one below this.
inline constexpr int64_t labelLimit = 50;
/// What masks use for cells that have no label.
inline constexpr auto ignoreLabels = std::to_array<int64_t>({-100, -1, 255, 65535});

/// Some labels and ignore values. Each has a slot, which is one bit.
struct LabelSet {
    /// That of every other value.
    static constexpr int noSlot = labelLimit + ignoreLabels.size();

    uint64_t bits = 0;

    static constexpr int slotOf(int64_t value) {
        if (value >= 0 && value < labelLimit) [[likely]]
            return static_cast<int>(value);
        int slot = labelLimit;
        while (slot < noSlot && valueIn(slot) != value)
            ++slot;
        return slot;
    }
    static constexpr int64_t valueIn(int slot) {
        return slot < labelLimit ? slot : ignoreLabels[slot - labelLimit];
    }

    /// Says whether the value is one that the set can hold.
    bool insert(int64_t value);
    void merge(const LabelSet& other) { bits |= other.bits; }
    bool isEmpty() const { return bits == 0; }
    /// In rising order.
    std::vector<int64_t> values() const;
    bool operator==(const LabelSet&) const = default;
};

} // namespace tg
