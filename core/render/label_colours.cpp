#include "core/render/label_colours.h"

#include <QColor>

#include <algorithm>
#include <cmath>
#include <utility>

namespace tg {
namespace {

constexpr int64_t slotCount = labelLimit + ignoreLabels.size();

/// `slotCount` for a value that has no slot.
int64_t slotOf(int64_t value) {
    if (value >= 0 && value < labelLimit)
        return value;
    return labelLimit + (std::ranges::find(ignoreLabels, value) - ignoreLabels.begin());
}

std::array<Rgb, slotCount + 1> coloursBySlot() {
    // The commonest labels get the colours that differ most. None is that of NaN or an infinity.
    std::array<Rgb, slotCount + 1> colours{0xff000000, 0xffe8710a, 0xff3d9bf0, 0xfff5e132, 0xff1a9668,
                                           0xffd1263b, 0xff8a4fd6, 0xfff7a8cf, 0xff9be3a0, 0xff8c5420,
                                           0xff2440b8, 0xffa8dff2, 0xff8f9a12};
    for (int label = 13; label < labelLimit; ++label)
        colours[label] =
            QColor::fromHsv(label * 137 % 360, label % 2 == 0 ? 215 : 125, 240 - label % 3 * 60).rgb();
    std::ranges::copy(std::array<Rgb, 5>{0xff6e6e6e, 0xffa0a0a0, 0xffffffff, 0xffd2d2d2, notPositiveColour},
                      colours.begin() + labelLimit);
    return colours;
}

} // namespace

bool LabelSet::insert(int64_t value) {
    const int64_t slot = slotOf(value);
    if (slot < slotCount)
        m_slots[slot] = true;
    return slot < slotCount;
}

std::vector<int64_t> LabelSet::values() const {
    std::vector<int64_t> values;
    for (int64_t slot = 0; slot < slotCount; ++slot) {
        if (m_slots[slot])
            values.push_back(slot < labelLimit ? slot : ignoreLabels[slot - labelLimit]);
    }
    std::ranges::sort(values);
    return values;
}

void LabelTally::include(DType dtype, const uint8_t* values, int64_t count) {
    if (dtypeKind(dtype) != DTypeKind::Signed && dtypeKind(dtype) != DTypeKind::Unsigned)
        m_canBeLabels = false;
    if (!m_canBeLabels || count == 0)
        return;
    m_count += count;
    visitNumeric(dtype, [&]<typename T>(T) {
        if constexpr (std::is_integral_v<T>) {
            const auto take = [&](T value) {
                m_canBeLabels = std::in_range<int32_t>(value) && m_labels.insert(static_cast<int64_t>(value));
                return m_canBeLabels;
            };
            const auto* at = reinterpret_cast<const T*>(values);
            const auto* end = at + count;
            for (T last = *at; take(last); last = *at) {
                at = std::find_if(at, end, [last](T value) { return value != last; });
                if (at == end)
                    break;
                ++m_changes;
                m_jumps += std::abs(static_cast<double>(*at) - static_cast<double>(last)) > 1;
            }
        }
    });
}

void LabelTally::merge(const LabelTally& other) {
    m_labels.merge(other.m_labels);
    m_canBeLabels = m_canBeLabels && other.m_canBeLabels;
    m_count += other.m_count;
    m_changes += other.m_changes;
    m_jumps += other.m_jumps;
}

bool LabelTally::areLabels() const {
    std::vector<int64_t> values = m_labels.values();
    const bool hasMinusOne = std::ranges::count(values, -1) > 0;
    std::erase_if(values, [](int64_t value) { return value < 0 || value >= labelLimit; });
    const int64_t highest = values.empty() ? 0 : values.back();
    // Values of -1, 0 and 1 are signs, and 0 with 255 is black and white.
    if (!m_canBeLabels || highest < (hasMinusOne ? 2 : 1))
        return false;
    return highest <= 7 || (m_changes <= m_count / 4 && m_jumps >= m_changes / 2);
}

Rgb labelColour(int64_t value) {
    static const auto colours = coloursBySlot();
    return colours[slotOf(value)];
}

void colouriseLabels(std::span<const double> values, Rgb* out) {
    std::ranges::transform(values, out, [](double value) {
        if (std::abs(value) < 0x1p31 && value == std::trunc(value))
            return labelColour(static_cast<int64_t>(value));
        if (std::isinf(value))
            return value > 0 ? plusInfColour : minusInfColour;
        return std::isnan(value) ? nanColour : notPositiveColour;
    });
}

std::vector<LegendEntry> legendEntries(const LabelSet& labels) {
    std::vector<LegendEntry> entries;
    for (const int64_t value : labels.values())
        entries.push_back({value, labelColour(value)});
    return entries;
}

} // namespace tg
