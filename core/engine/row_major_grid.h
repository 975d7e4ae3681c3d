#pragma once

#include "core/array/axis_cuts.h"

namespace tg {

/// Cells of at most `most` values, each a run in row-major order, so that a sample's stay together if
/// they fit. Along the axes that `isSingle` marks, a cell has one position.
inline std::vector<AxisCuts> rowMajorGrid(const Shape& shape, int64_t most,
                                          const std::vector<bool>& isSingle = {}) {
    std::vector<AxisCuts> grid(shape.size());
    for (size_t axis = shape.size(); axis-- > 0;) {
        grid[axis] = AxisCuts::every(axis < isSingle.size() && isSingle[axis] ? 1 : most, shape[axis]);
        most /= grid[axis].longest();
    }
    return grid;
}

} // namespace tg
