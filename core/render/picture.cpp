#include "core/render/picture.h"

#include <algorithm>
#include <array>
#include <cfloat>

namespace tg {
namespace {

void paintChannels(std::span<const double> values, size_t channels, ColourScale scale, Rgb* pixels) {
    scale.map = ColourMap::Grey;
    const size_t area = values.size() / channels;
    std::array<std::array<Rgb, 256>, 4> levels;
    levels.back().fill(0xffffffff);
    for (size_t start = 0; start < area; start += levels[0].size()) {
        const size_t run = std::min(levels[0].size(), area - start);
        for (size_t channel = 0; channel < channels; ++channel)
            colourise(values.subspan(channel * area + start, run), scale, levels[channel].data());
        for (size_t x = 0; x < run; ++x) {
            const std::array parts{levels[0][x], levels[1][x], levels[2][x], levels[3][x]};
            // A NaN or Inf in any channel marks the whole pixel.
            const auto* marker = std::ranges::find_if(
                parts, [](Rgb part) { return !isGrey(part) && part != notPositiveColour; });
            const auto level = [&](size_t channel) -> uint8_t {
                return isGrey(parts[channel]) ? redOf(parts[channel]) : 0;
            };
            pixels[start + x] =
                marker != parts.end() ? *marker : rgbOf(level(0), level(1), level(2), level(3));
        }
    }
}

bool shouldDiverge(const ColourChoice& choice, const ValueRange& range) {
    // The grey of missing values would pass for a value near zero.
    if (choice.logarithmic || range.isNanMissing || range.hasGaps)
        return false;
    const bool diverges = choice.map == ColourMap::BlueRed;
    if (choice.lockedRange)
        return diverges && choice.lockedRange->first < 0 && choice.lockedRange->second > 0;
    // So that the map does not flicker while a slider moves.
    return range.isSigned || (diverges && (range.low < 0) == (range.high > 0));
}

/// With a quarter of the bulk's span on each side, which is three deviations of normal noise.
std::pair<double, double> withoutOutliers(const ValueRange& range) {
    const double margin = (range.bulkHigh - range.bulkLow) / 4;
    return {std::max(range.low, range.bulkLow - margin), std::min(range.high, range.bulkHigh + margin)};
}

} // namespace

ColourChoice suited(ColourChoice choice, ColourMap usual, const LabelTally& tally, const ValueRange& range) {
    if (choice.map == ColourMap::Labels) {
        if (!choice.setsScale() && (choice.isMapChosen ? tally.canBeLabels() : tally.suitLabels()))
            return choice;
        choice.map = usual;
        choice.isMapChosen = false;
    }
    if (choice.isAutomatic) {
        choice.centredOnZero = !tally.areLabels() && shouldDiverge(choice, range);
        choice.map = choice.centredOnZero ? ColourMap::BlueRed : usual;
    }
    if (choice.map == usual && !choice.isMapChosen && !choice.setsScale() && tally.areLabels())
        choice.map = ColourMap::Labels;
    return choice;
}

ColourScale scaleFor(const ColourChoice& choice, const ValueRange& range, const LabelSet& labels) {
    auto [low, high] =
        choice.lockedRange.value_or(range.isEmpty() ? std::pair(0.0, 1.0) : std::pair(range.low, range.high));
    if (choice.clipsOutliers && choice.mayClip() && range.hasOutliers())
        std::tie(low, high) = withoutOutliers(range);
    if (choice.logarithmic) {
        if (high <= 0)
            high = 1;
        if (low <= 0)
            low = range.lowestPositive < high ? range.lowestPositive : high;
        if (low >= high)
            low = std::max(high / 10, DBL_TRUE_MIN);
    } else if (choice.centredOnZero && !choice.lockedRange) {
        high = std::max(std::abs(low), std::abs(high));
        low = -high;
    }
    if (low >= high) {
        const double margin = std::max(0.5, std::abs(high) * 1e-9);
        low = std::max(high - margin, choice.logarithmic ? DBL_TRUE_MIN : -DBL_MAX);
        high = std::min(high + margin, DBL_MAX);
    }
    ColourScale scale{choice.map, choice.logarithmic, low, high,
                      choice.map == ColourMap::Labels ? labels : LabelSet{}};
    scale.isNanMissing = range.isNanMissing;
    if (choice.symmetricLog && !choice.logarithmic) {
        // A power of ten, three to four decades below the largest magnitude.
        const double largest = std::max(std::abs(low), std::abs(high));
        scale.linearWithin = std::max(std::pow(10, std::floor(std::log10(largest)) - 3), DBL_TRUE_MIN);
    }
    return scale;
}

ColourScale withOverflow(ColourScale scale, const ValueRange& range) {
    if (scale.map == ColourMap::Labels)
        return scale;
    // On a log scale, the values of zero or less have a colour of their own.
    if (const double low = scale.logarithmic ? range.lowestPositive : range.low; low < scale.low)
        scale.below = low;
    if (range.high > scale.high)
        scale.above = range.high;
    return scale;
}

ValueRange imageRange(DType dtype, ValueRange range) {
    const bool isUnit =
        dtypeKind(dtype) == DTypeKind::Float && range.low >= 0 && range.high <= 1 && range.high > 0.5;
    if (dtype == DType::UInt8 || dtype == DType::Bool || isUnit) {
        range.low = range.bulkLow = 0;
        range.high = range.bulkHigh = dtype == DType::UInt8 ? 255 : 1;
    }
    return range;
}

ValueRange shownRange(DType dtype, const PlaneSpec& spec, const ValueRange& range) {
    const bool looksBlack = range.high > 0 && range.high < 32;
    if (dtype != DType::UInt8 || spec.channelAxis != noAxis || !looksBlack)
        return imageRange(dtype, range);
    ValueRange fromZero = range;
    fromZero.low = fromZero.bulkLow = 0;
    fromZero.bulkHigh = fromZero.high;
    return fromZero;
}

bool suitsPhotographs(DType dtype) {
    return dtypeKind(dtype) == DTypeKind::Unsigned || dtypeKind(dtype) == DTypeKind::Float;
}

void paintPixels(std::span<const double> values, int64_t channels, const ColourScale& scale, Rgb* pixels) {
    if (channels == 1)
        colourise(values, scale, pixels);
    else if (channels == 3 || channels == 4)
        paintChannels(values, channels, scale, pixels);
    else
        fail(ErrorKind::Usage, "a colour image has 1, 3 or 4 channels, not {}", channels);
}

Image paintPlane(const Plane& plane, const ColourScale& scale) {
    Image image(plane.width(), plane.height(), plane.channels == 4);
    paintPixels(plane.valuesFor(scale.map), plane.channels, scale, image.pixels().data());
    return image;
}

} // namespace tg
