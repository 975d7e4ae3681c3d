#pragma once

#include "core/array/slice.h"

namespace tg {

/// Divides one axis into consecutive parts, such as chunks.
class AxisCuts {
public:
    /// Parts of `size`, the last of which may be shorter.
    static AxisCuts every(int64_t size, int64_t length);
    /// `bounds` rises strictly from 0 to the axis' length.
    static AxisCuts at(std::vector<int64_t> bounds);

    int64_t parts() const;
    int64_t begin(int64_t part) const;
    int64_t end(int64_t part) const { return begin(part + 1); }
    int64_t partOf(int64_t index) const;
    int64_t longest() const { return m_size; }

    /// Cuts the positions of `range` wherever its indices pass from one part to another.
    AxisCuts seenThrough(const Range& range) const;

private:
    int64_t m_length = 0;
    int64_t m_size = 1;
    std::vector<int64_t> m_bounds;
};

/// How many parts each axis has.
Shape gridShape(const std::vector<AxisCuts>& grid);

struct GridCell {
    Index origin; ///< Its first position in the box that the grid cuts.
    Box box;
};

/// The `number`th cell, in row-major order, of a grid over the positions of `box`.
GridCell cellOf(const std::vector<AxisCuts>& grid, int64_t number, const Box& box);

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
