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

Table labelBands() {
    Table table{};
    for (int64_t i = 0; Rgb & colour : table)
        colour = labelColour(i++ / 43);
    return table;
}

} // namespace

std::span<const ColourMapName> colourMaps() {
    static constexpr auto names = std::to_array<ColourMapName>({
        {ColourMap::Viridis, "Viridis"},
        {ColourMap::Magma, "Magma"},
        {ColourMap::BlueRed, "Blue–red"},
        {ColourMap::Grey, "Grey"},
        {ColourMap::Labels, "Labels"},
    });
    return names;
}

std::span<const Rgb, 256> coloursOf(ColourMap map) {
    // Evenly spaced samples of viridis and magma (Smith and van der Walt, CC0) and of Cynthia
    // Brewer's RdBu (ColorBrewer, Apache-2.0).
    static const std::array inEnumOrder{
        interpolated({0x440154, 0x482878, 0x3e4989, 0x31688e, 0x26828e, 0x1f9e89, 0x35b779, 0x6ece58,
                      0xb5de2b, 0xfde725}),
        interpolated({0x000004, 0x180f3d, 0x440f76, 0x721f81, 0x9e2f7f, 0xcd4071, 0xf1605d, 0xfd9668,
                      0xfeca8d, 0xfcfdbf}),
        interpolated({0x053061, 0x2166ac, 0x4393c3, 0x92c5de, 0xd1e5f0, 0xf7f7f7, 0xfddbc7, 0xf4a582,
                      0xd6604d, 0xb2182b, 0x67001f}),
        interpolated({0x000000, 0xffffff}),
        labelBands(),
    };
    return inEnumOrder[static_cast<size_t>(map)];
}

} // namespace tg
