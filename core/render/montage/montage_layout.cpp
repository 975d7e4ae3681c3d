#include "core/render/montage/montage_layout.h"

#include <algorithm>

namespace tg {

std::optional<int64_t> MontageLayout::tileAt(int64_t x, int64_t y) const {
    if (x < 0 || y < 0 || x >= width() || x % columnPitch() >= tile.width ||
        y % rowPitch() >= caption + tile.height)
        return std::nullopt;
    const int64_t number = y / rowPitch() * columns + x / columnPitch();
    return number < tiles ? std::optional(number) : std::nullopt;
}

Range MontageLayout::tilesBetween(int64_t top, int64_t bottom) const {
    const auto firstOf = [&](int64_t row) { return std::clamp<int64_t>(row * columns, 0, tiles); };
    const int64_t first = firstOf(top / rowPitch());
    return {first, 1, std::max(first, firstOf(divideUp(bottom, rowPitch()))) - first};
}

bool MontageLayout::operator==(const MontageLayout& other) const {
    return tiles == other.tiles && columns == other.columns && tile.width == other.tile.width &&
           tile.height == other.tile.height && gap == other.gap && caption == other.caption;
}

MontageLayout MontagePage::layOut(int64_t tileWidth) const {
    const double aspect =
        std::clamp(static_cast<double>(cells.rows) / static_cast<double>(cells.columns), 1.0 / 6, 6.0);
    MontageLayout layout{.tiles = tiles};
    layout.tile = {tileWidth, std::max<int64_t>(1, std::llround(static_cast<double>(tileWidth) * aspect))};
    layout.gap = tileWidth < 6 ? 0 : std::clamp<int64_t>(tileWidth / 12, 1, label.height / 2 + 1);
    layout.caption = tileWidth >= label.width ? label.height : 0;
    const int64_t across = room.width - (layout.caption > 0 ? 0 : label.width) + layout.gap;
    layout.columns = std::max<int64_t>(1, std::min(tiles, across / layout.columnPitch()));
    return layout;
}

int64_t MontagePage::widthToShow(int64_t count) const {
    // Not by bisection: captions come and go with the width.
    for (int64_t width = room.width; width > 1; --width) {
        const MontageLayout layout = layOut(width);
        if (divideUp(count, layout.columns) <= (room.height + layout.gap) / layout.rowPitch())
            return width;
    }
    return 1;
}

} // namespace tg
