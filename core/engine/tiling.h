#pragma once

#include "core/engine/tiles.h"

namespace tg {

/// Outermost first, without those where `box` has one position.
std::vector<size_t> axesInStorageOrder(const Array& array, const Box& box);
/// In memory. For strings it is a guess.
int64_t bytesPerValue(const Array& array);

/// Cuts the positions of a box that is not empty into tiles, each within `budget` bytes. Unless they
/// `areLarge`, they are no larger than suits the storage.
std::vector<AxisCuts> planTiles(const Array& array, const Box& box, TileOrder order, int64_t budget,
                                bool areLarge = false);

} // namespace tg
