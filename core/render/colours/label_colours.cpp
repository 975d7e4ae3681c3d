#include "core/render/colours/label_colours.h"

#include "core/render/gaps.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <utility>

namespace tg {
namespace {

/// The hue is in degrees, and the others run to 255.
Rgb fromHsv(int hue, int saturation, int value) {
    const auto channel = [&](int offset) {
        const int angle = (hue + offset) % 360;
        const double fall = std::clamp(std::min(angle, 240 - angle), 0, 60) / 60.0;
        return static_cast<uint8_t>(std::lround(value * (1 - fall * saturation / 255)));
    };
    return rgbOf(channel(300), channel(180), channel(60));
}

std::array<Rgb, LabelSet::noSlot + 1> coloursBySlot() {
    // The commonest labels get the colours that differ most. None is that of NaN or an infinity.
    std::array<Rgb, LabelSet::noSlot + 1> colours{0xff000000, 0xffe8710a, 0xff3d9bf0, 0xfff5e132, 0xff1a9668,
                                                  0xffd1263b, 0xff8a4fd6, 0xfff7a8cf, 0xff9be3a0, 0xff8c5420,
                                                  0xff2440b8, 0xffa8dff2, 0xff8f9a12};
    for (int label = 13; label < labelLimit; ++label)
        colours[label] = fromHsv(label * 137 % 360, label % 2 == 0 ? 215 : 125, 240 - label % 3 * 60);
    std::ranges::copy(std::array<Rgb, 5>{0xff6e6e6e, 0xffa0a0a0, 0xffffffff, 0xffd2d2d2, notPositiveColour},
                      colours.begin() + labelLimit);
    return colours;
}

} // namespace

void LabelTally::include(DType dtype, const uint8_t* values, int64_t count) {
    if (dtypeKind(dtype) != DTypeKind::Signed && dtypeKind(dtype) != DTypeKind::Unsigned)
        m_canBeLabels = false;
    if (!m_canBeLabels || count == 0)
        return;
    visitNumeric(dtype, [&]<typename T>(T) {
        if constexpr (std::is_integral_v<T>) {
            const auto take = [&](T value) {
                m_canBeLabels = std::in_range<int32_t>(value) && m_labels.insert(static_cast<int64_t>(value));
                return m_canBeLabels;
            };
            const auto* at = reinterpret_cast<const T*>(values);
            const auto* end = at + count;
            for (T last = *at; take(last); last = *at) {
                const T* start = at;
                at = std::find_if(at, end, [last](T value) { return value != last; });
                m_labelled += last != 0 ? at - start : 0;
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
    m_labelled += other.m_labelled;
    m_changes += other.m_changes;
    m_jumps += other.m_jumps;
}

int64_t LabelTally::highest() const {
    return std::bit_width((m_labels.bits & ((uint64_t{1} << labelLimit) - 1)) >> 1);
}

bool LabelTally::areLabels() const {
    const bool hasMinusOne = (m_labels.bits >> LabelSet::slotOf(-1) & 1) != 0;
    // Values of -1, 0 and 1 are signs, and 0 with 255 is black and white.
    if (!m_canBeLabels || highest() < (hasMinusOne ? 2 : 1))
        return false;
    return highest() <= 7 || (2 * m_changes <= m_labelled && 2 * m_jumps >= m_changes);
}

bool LabelTally::suitLabels() const {
    return areLabels() || (m_canBeLabels && highest() <= 1);
}

Rgb labelColour(int64_t value) {
    static const auto colours = coloursBySlot();
    return colours[LabelSet::slotOf(value)];
}

void colouriseLabels(std::span<const double> values, Rgb* out) {
    std::ranges::transform(values, out, [](double value) {
        if (std::abs(value) < 0x1p31)
            return labelColour(static_cast<int64_t>(value + std::copysign(0.5, value)));
        if (std::isinf(value))
            return value > 0 ? plusInfColour : minusInfColour;
        return isGap(value) ? missingColour : std::isnan(value) ? nanColour : notPositiveColour;
    });
}

std::vector<LegendEntry> legendEntries(const LabelSet& labels) {
    std::vector<LegendEntry> entries;
    for (const int64_t value : labels.values())
        entries.push_back({value, labelColour(value)});
    return entries;
}

} // namespace tg
