#pragma once

#include "core/render/colours/label_set.h"
#include "core/render/image.h"

#include <cstdint>
#include <optional>
#include <span>
#include <string_view>

namespace tg {

/// Labels gives each small integer a colour of its own, whatever the range. Twilight is cyclic, and
/// Categorical cuts the range into bands of unlike colours.
enum class ColourMap { Viridis, Magma, BlueRed, Grey, Labels, Plasma, Cividis, Turbo, Twilight, Categorical };

struct ColourMapName {
    ColourMap map;
    std::string_view name;
};
std::span<const ColourMapName> colourMaps();

/// From the lowest value to the highest. For Labels, bands of the first few.
std::span<const Rgb, 256> coloursOf(ColourMap map);

/// For values that no map can place. None of them occurs in a map.
inline constexpr Rgb nanColour = 0xffff00ff;
inline constexpr Rgb missingColour = 0xffd0ccc2; ///< For a NaN that stands for a missing value.
inline constexpr Rgb plusInfColour = 0xff00ffff;
inline constexpr Rgb minusInfColour = 0xff00c000;
inline constexpr Rgb notPositiveColour = 0xff7a6a4f; ///< On a log scale.

struct ColourScale {
    ColourMap map = ColourMap::Viridis;
    bool logarithmic = false;
    double low = 0;
    double high = 1;
    LabelSet labels; ///< Those that a legend lists, if the map is Labels.
    /// If above 0, the scale is symmetric log: linear up to this magnitude, and logarithmic beyond.
    double linearWithin = 0;
    bool isNanMissing = false;
    /// The lowest and the highest value in the picture, if they lie beyond the ends. See `withOverflow`.
    std::optional<double> below;
    std::optional<double> above;
    bool operator==(const ColourScale&) const = default;

    bool isClipped() const { return below || above; }
    /// Rises with `value`, evenly along the scale.
    double placeOf(double value) const;
    double valueAt(double place) const;
    Rgb colourOfNan() const { return isNanMissing ? missingColour : nanColour; }
};

/// Vectorised. Values beyond the range take the colour of its end.
void colourise(std::span<const double> values, const ColourScale& scale, Rgb* out);

} // namespace tg
