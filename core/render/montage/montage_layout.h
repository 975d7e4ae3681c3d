#pragma once

#include "core/render/plane.h"

namespace tg {

/// Where the tiles of a montage lie, in pixels. They run from left to right, and then down.
struct MontageLayout {
    int64_t tiles = 0;
    int64_t columns = 1;
    Resolution tile;
    int64_t gap = 1;
    int64_t caption = 0; ///< Room above each tile for its index.

    int64_t rows() const { return divideUp(tiles, columns); }
    int64_t columnPitch() const { return tile.width + gap; }
    int64_t rowPitch() const { return caption + tile.height + gap; }
    int64_t width() const { return columns * columnPitch() - gap; }
    int64_t height() const { return rows() * rowPitch() - gap; }
    int64_t leftOf(int64_t number) const { return number % columns * columnPitch(); }
    int64_t topOf(int64_t number) const { return number / columns * rowPitch() + caption; }

    /// The tile that has this pixel, or its caption.
    std::optional<int64_t> tileAt(int64_t x, int64_t y) const;
    /// The tiles in the rows that reach between two heights.
    Range tilesBetween(int64_t top, int64_t bottom) const;
    bool operator==(const MontageLayout& other) const;
};

/// Tiles to be laid out on a page that scrolls down.
struct MontagePage {
    int64_t tiles = 0;
    CellRect cells; ///< Of one tile.
    Resolution room;
    /// Of the longest index. Tiles that are narrower get no captions, and leave a margin of this
    /// width for an index beside each row.
    Resolution label;

    /// As many to a row as there is room for. Cells are square, unless a tile would be a sliver.
    MontageLayout layOut(int64_t tileWidth) const;
    /// The widest tiles of which the page shows `count` at once, or else those of one pixel.
    int64_t widthToShow(int64_t count) const;
};

} // namespace tg
