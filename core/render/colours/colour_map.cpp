#include "core/render/colours/colour_map.h"

#include "core/render/colours/label_colours.h"

#include <array>
#include <cmath>
#include <vector>

namespace tg {
namespace {

using Table = std::array<Rgb, 256>;

Table interpolated(const std::vector<Rgb>& stops) {
    Table table{};
    for (size_t i = 0; i < table.size(); ++i) {
        const double position = static_cast<double>(i * (stops.size() - 1)) / 255;
        const size_t below = std::min(static_cast<size_t>(position), stops.size() - 2);
        table[i] = 0xff000000;
        for (const int shift : {0, 8, 16}) {
            const double level = std::lerp((stops[below] >> shift) & 0xff, (stops[below + 1] >> shift) & 0xff,
                                           position - static_cast<double>(below));
            table[i] |= static_cast<Rgb>(std::lround(level)) << shift;
        }
    }
    return table;
}

Table banded(const std::vector<Rgb>& colours) {
    Table table{};
    for (size_t i = 0; i < table.size(); ++i)
        table[i] = 0xff000000 | colours[i * colours.size() / table.size()];
    return table;
}

Table labelBands() {
    Table table{};
    for (int64_t i = 0; Rgb & colour : table)
        colour = labelColour(i++ / 43);
    return table;
}

} // namespace

double ColourScale::placeOf(double value) const {
    if (logarithmic)
        return std::log(value);
    // Halving keeps a span finite that runs from near -DBL_MAX to near DBL_MAX.
    if (linearWithin <= 0)
        return value / 2;
    // The linear part on each side of zero is as long as a decade.
    const double size = std::abs(value);
    return std::copysign(
        size <= linearWithin ? size / linearWithin : 1 + std::log10(size) - std::log10(linearWithin), value);
}

double ColourScale::valueAt(double place) const {
    if (logarithmic)
        return std::exp(place);
    if (linearWithin <= 0)
        return place * 2;
    const double size = std::abs(place);
    return std::copysign(size <= 1 ? size * linearWithin : std::pow(10, size - 1 + std::log10(linearWithin)),
                         place);
}

std::span<const ColourMapName> colourMaps() {
    static constexpr auto names = std::to_array<ColourMapName>({
        {ColourMap::Viridis, "Viridis"},
        {ColourMap::Magma, "Magma"},
        {ColourMap::BlueRed, "Blue–red"},
        {ColourMap::Grey, "Grey"},
        {ColourMap::Labels, "Labels"},
        {ColourMap::Plasma, "Plasma"},
        {ColourMap::Cividis, "Cividis"},
        {ColourMap::Turbo, "Turbo"},
        {ColourMap::Twilight, "Twilight"},
        {ColourMap::Categorical, "Categorical"},
    });
    return names;
}

std::span<const Rgb, 256> coloursOf(ColourMap map) {
    // Evenly spaced samples of viridis, magma and plasma (Smith and van der Walt, CC0), Cynthia Brewer's RdBu
    // (ColorBrewer, Apache-2.0), cividis (Nuñez, Anderton and Renslow), Turbo (Anton Mikhailov, Apache-2.0)
    // and twilight (Bastian Bechtold, MIT), and the ten colours of Matplotlib's tab10.
    static const std::array inEnumOrder{
        interpolated({0x440154, 0x482878, 0x3e4989, 0x31688e, 0x26828e, 0x1f9e89, 0x35b779, 0x6ece58,
                      0xb5de2b, 0xfde725}),
        interpolated({0x000004, 0x180f3d, 0x440f76, 0x721f81, 0x9e2f7f, 0xcd4071, 0xf1605d, 0xfd9668,
                      0xfeca8d, 0xfcfdbf}),
        interpolated({0x053061, 0x2166ac, 0x4393c3, 0x92c5de, 0xd1e5f0, 0xf7f7f7, 0xfddbc7, 0xf4a582,
                      0xd6604d, 0xb2182b, 0x67001f}),
        interpolated({0x000000, 0xffffff}),
        labelBands(),
        interpolated({0x0d0887, 0x330597, 0x5002a2, 0x6a00a8, 0x8405a7, 0x9c179e, 0xb12a90, 0xc33d80,
                      0xd35171, 0xe16462, 0xed7953, 0xf68f44, 0xfca636, 0xfec029, 0xf9dc24, 0xf0f921}),
        interpolated({0x00224e, 0x002e6c, 0x1e3a6f, 0x35456c, 0x47516c, 0x575d6d, 0x666970, 0x757575,
                      0x848279, 0x948e77, 0xa59c74, 0xb7a96e, 0xc8b866, 0xdbc75a, 0xeed649, 0xfee838}),
        interpolated({0x30123b, 0x3f3e9c, 0x4666dd, 0x458cfd, 0x2fb2f4, 0x1ad4d0, 0x22ebaa, 0x52fa7a,
                      0x8bff4b, 0xb7f735, 0xdbe236, 0xf5c53a, 0xfea130, 0xf9751d, 0xe84b0c, 0xce2d04,
                      0xa91601, 0x7a0403}),
        interpolated({0xe2d9e2, 0xc5cfd5, 0x99b8c8, 0x779dc2, 0x647dbc, 0x5f5bb2, 0x5c389d, 0x4f1972,
                      0x371144, 0x3a113a, 0x5c1749, 0x832550, 0xa03e50, 0xb75f55, 0xc58468, 0xcda88f,
                      0xd9c9c2, 0xe2d9e2}),
        banded({0x1f77b4, 0xff7f0e, 0x2ca02c, 0xd62728, 0x9467bd, 0x8c564b, 0xe377c2, 0x7f7f7f, 0xbcbd22,
                0x17becf}),
    };
    return inEnumOrder[static_cast<size_t>(map)];
}

} // namespace tg
