#pragma once

#include "core/engine/slicer.h"

namespace tg {

/// One part of a streamed box.
struct Tile {
    int64_t number = 0; ///< From 0, without gaps, so that a Turnstile can restore the order.
    Index origin;       ///< Its first position in the box.
    Block block;
};

enum class TileOrder {
    RowMajor, ///< Joined by number, the tiles give the values in row-major order.
    Any,      ///< Boxes of whatever shape the storage makes cheapest.
    Unplaced, ///< Each value that is not missing once, in no order; `origin` and the block's shape mean
              ///< nothing.
};

/// Streams `box` through `consume` within the memory budget, advancing the job by one for each
/// value. `consume` runs on several threads at once. Errors in reading name the array.
void forEachTile(const Array& array, const Box& box, TileOrder order, Job& job,
                 const std::function<void(const Tile&)>& consume, Checksums checksums = Checksums::Verify);

/// Streams `box` in row-major order: `encode` runs in parallel, then `write` in order.
void streamInOrder(const Array& array, const Box& box, Job& job,
                   const std::function<Bytes(const Tile&)>& encode,
                   const std::function<void(std::string_view)>& write);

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
