#pragma once

#include "core/array/dtype.h"
#include "core/render/colour_map.h"

#include <bitset>
#include <vector>

namespace tg {

/// Labels run from 0 to one below this.
inline constexpr int64_t labelLimit = 64;
/// What masks use for cells that have no label.
inline constexpr auto ignoreLabels = std::to_array<int64_t>({-100, -1, 255, 65535});

/// Some labels and ignore values.
class LabelSet {
public:
    /// Says whether the value is one that the set can hold.
    bool insert(int64_t value);
    void merge(const LabelSet& other) { m_slots |= other.m_slots; }
    bool isEmpty() const { return m_slots.none(); }
    /// In rising order.
    std::vector<int64_t> values() const;
    bool operator==(const LabelSet&) const = default;

private:
    std::bitset<labelLimit + ignoreLabels.size()> m_slots;
};

/// Finds out whether values are few small integers, as those of a segmentation mask are.
class LabelTally {
public:
    /// Takes `count` neighbouring values of one channel. It stops at the first that rules labels out.
    void include(DType dtype, const uint8_t* values, int64_t count);
    void merge(const LabelTally& other);

    /// Whether every value so far has a label's colour. Floats and bools have none.
    bool canBeLabels() const { return m_canBeLabels; }
    /// Whether they are best shown as labels: they end at 7 or below, or else they lie in flat regions
    /// whose borders jump, unlike the shades of a dark photograph. Ignore values may be among them.
    bool areLabels() const;
    const LabelSet& labels() const { return m_labels; }

private:
    LabelSet m_labels;
    bool m_canBeLabels = true;
    int64_t m_count = 0;
    int64_t m_changes = 0; ///< From one value to the next.
    int64_t m_jumps = 0;   ///< Changes by more than 1.
};

/// It depends on the value alone, so a label keeps its colour from slice to slice. Zero is black,
/// ignore values are white or grey, and all that is no label has `notPositiveColour`.
Rgb labelColour(int64_t value);

/// As `colourise`.
void colouriseLabels(std::span<const double> values, Rgb* out);

struct LegendEntry {
    int64_t value = 0;
    Rgb colour = 0;
};
/// In rising order.
std::vector<LegendEntry> legendEntries(const LabelSet& labels);

} // namespace tg
