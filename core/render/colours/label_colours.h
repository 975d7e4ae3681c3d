#pragma once

#include "core/array/dtype.h"
#include "core/render/colours/colour_map.h"

namespace tg {

/// Finds out whether values are few small integers, as those of a segmentation mask are.
class LabelTally {
public:
    /// Takes `count` neighbouring values of one channel. It stops at the first that rules labels out.
    void include(DType dtype, const uint8_t* values, int64_t count);
    /// Notes that these occur too.
    void include(const LabelSet& labels) { m_labels.merge(labels); }
    void merge(const LabelTally& other);
    void ruleOut() { m_canBeLabels = false; }

    /// Whether every value so far has a label's colour. Floats and bools have none.
    bool canBeLabels() const { return m_canBeLabels; }
    /// Whether they are best shown as labels: they end at 7 or below, or else they lie in flat regions
    /// whose borders jump, unlike the shades of a dark photograph. Ignore values may be among them.
    bool areLabels() const;
    /// Whether they would pass for a slice of a mask, which may well be empty.
    bool suitLabels() const;
    const LabelSet& labels() const { return m_labels; }

private:
    /// Not counting ignore values.
    int64_t highest() const;

    LabelSet m_labels;
    bool m_canBeLabels = true;
    int64_t m_labelled = 0; ///< Values other than 0.
    int64_t m_changes = 0;  ///< From one value to the next.
    int64_t m_jumps = 0;    ///< Changes by more than 1.
};

/// It depends on the value alone, so a label keeps its colour from slice to slice. Zero is black,
/// ignore values are white or grey, and all that is no label has `notPositiveColour`.
Rgb labelColour(int64_t value);

/// As `colourise`. Each value counts as the nearest integer.
void colouriseLabels(std::span<const double> values, Rgb* out);

struct LegendEntry {
    int64_t value = 0;
    Rgb colour = 0;
};
/// In rising order.
std::vector<LegendEntry> legendEntries(const LabelSet& labels);

} // namespace tg
