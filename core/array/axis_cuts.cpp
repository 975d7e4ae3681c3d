#include "core/array/axis_cuts.h"

#include <algorithm>

namespace tg {

AxisCuts AxisCuts::every(int64_t size, int64_t length) {
    AxisCuts cuts;
    cuts.m_length = length;
    cuts.m_size = std::max<int64_t>(std::min(size, length), 1);
    return cuts;
}

AxisCuts AxisCuts::at(std::vector<int64_t> bounds) {
    AxisCuts cuts;
    cuts.m_length = bounds.back();
    for (size_t i = 1; i < bounds.size(); ++i)
        cuts.m_size = std::max(cuts.m_size, bounds[i] - bounds[i - 1]);
    cuts.m_bounds = std::move(bounds);
    return cuts;
}

int64_t AxisCuts::parts() const {
    return m_bounds.empty() ? divideUp(m_length, m_size) : std::ssize(m_bounds) - 1;
}

int64_t AxisCuts::begin(int64_t part) const {
    if (part >= parts())
        return m_length;
    return m_bounds.empty() ? part * m_size : m_bounds[part];
}

int64_t AxisCuts::partOf(int64_t index) const {
    if (m_bounds.empty())
        return index / m_size;
    return std::ranges::upper_bound(m_bounds, index) - m_bounds.begin() - 1;
}

AxisCuts AxisCuts::seenThrough(const Range& range) const {
    if (range == Range::all(m_length))
        return *this;
    std::vector<int64_t> bounds{0};
    for (int64_t position = 0; position < range.count;) {
        const int64_t index = range.at(position);
        const int64_t part = partOf(index);
        const int64_t room = range.step > 0 ? end(part) - 1 - index : index - begin(part);
        position = std::min(range.count, position + room / std::abs(range.step) + 1);
        bounds.push_back(position);
    }
    return at(std::move(bounds));
}

Shape gridShape(const std::vector<AxisCuts>& grid) {
    Shape shape(grid.size());
    std::ranges::transform(grid, shape.begin(), &AxisCuts::parts);
    return shape;
}

GridCell cellOf(const std::vector<AxisCuts>& grid, int64_t number, const Box& box) {
    GridCell cell{unravel(number, gridShape(grid)), box};
    for (size_t axis = 0; axis < grid.size(); ++axis) {
        const int64_t part = cell.origin[axis];
        cell.origin[axis] = grid[axis].begin(part);
        cell.box[axis] = box[axis].part(cell.origin[axis], grid[axis].end(part) - cell.origin[axis]);
    }
    return cell;
}

} // namespace tg
