#pragma once

#include "core/engine/tiles.h"

namespace tg {

/// Cuts the positions of a box that is not empty into tiles, each within `budget` bytes.
std::vector<AxisCuts> planTiles(const Array& array, const Box& box, TileOrder order, int64_t budget);

} // namespace tg
