#pragma once

#include "core/engine/sparse_reader.h"
#include "core/engine/tiles.h"
#include "core/work/job.h"

namespace tg {

/// Visits the values of `box` in no order, on several threads at once. It leaves out the fill of a
/// sparse array, and says how many values that is.
inline int64_t forEachStoredBlock(const Array& array, const Box& box, Job& job,
                                  const std::function<void(const Block&)>& visit) {
    if (!array.sparse()) {
        forEachTile(array, box, TileOrder::Unplaced, job, [&](const Tile& tile) { visit(tile.block); });
        return 0;
    }
    const int64_t count = elementCount(shapeOf(box));
    job.expect(count);
    int64_t fill = count;
    forEachSparsePart(array, box, job, [&](const SparsePart& part) {
        fill -= std::ssize(part.positions);
        visit(part.values);
    });
    job.advance(count);
    return fill;
}

} // namespace tg
