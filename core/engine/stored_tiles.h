#pragma once

#include "core/engine/tiles.h"

namespace tg {

/// Stands for a tile whose chunks are all absent. The block holds the one value that they have.
struct FillTile : Tile {
    Shape shape;
};

/// As forEachTile, but absent chunks are not expanded, unless they share a tile with stored ones.
/// The two kinds of tile are numbered together.
void forEachStoredTile(const Array& array, const Box& box, TileOrder order, Job& job,
                       const std::function<void(const Tile&)>& consume,
                       const std::function<void(const FillTile&)>& consumeFill,
                       Checksums checksums = Checksums::Verify);

} // namespace tg
