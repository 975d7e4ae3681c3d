#pragma once

#include "core/engine/tiles.h"

namespace tg {

/// The layout, dtype, shape and validity of the parts along a new first axis, as numpy.stack has them. A null
/// part is a gap, whose values are missing. At least one is not null, and those agree in dtype and shape and
/// are neither items nor tables. The caller sets `gapAt`.
Array stacked(const std::vector<ArrayPtr>& parts);

/// `part` with missing values after its own, up to `length` along its first axis.
ArrayPtr paddedTo(const ArrayPtr& part, int64_t length);

/// Whether the array is a stack, and `box` takes so much of each step that they are best streamed in turn.
bool hasLargeSteps(const Array& array, const Box& box);

/// `forEachStoredTile` for such a box: each step is streamed as it would be by itself. If the array has a
/// validity, the order must be Unplaced.
void streamSteps(const Array& array, const Box& box, TileOrder order, Job& job,
                 const std::function<void(const Tile&)>& consume,
                 const std::function<void(const FillTile&)>& consumeFill, Checksums checksums);

/// `verifyAfterReading` for each step of a stack that `box` touches.
void verifySteps(const Array& array, const Box& box, Job& job, Checksums checksums);

} // namespace tg
