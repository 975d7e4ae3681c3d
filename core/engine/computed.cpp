#include "core/engine/computed.h"

#include "core/engine/row_major_grid.h"
#include "core/engine/slicer.h"

#include <algorithm>

namespace tg {

Chunked computedFrom(const Shape& shape, int64_t valuesEach, int64_t bytesPerValue,
                     const std::function<Block(const Box&, Job&)>& compute) {
    const std::vector<AxisCuts> grid = rowMajorGrid(shape, valuesEach);
    const auto chunkAt = [grid, bytesPerValue, compute](const Index& position, Job&) -> Chunk {
        Box box;
        for (size_t axis = 0; axis < grid.size(); ++axis) {
            const int64_t begin = grid[axis].begin(position[axis]);
            box.push_back({begin, 1, grid[axis].end(position[axis]) - begin});
        }
        return EncodedChunk{checkedMultiply(elementCount(shapeOf(box)), bytesPerValue),
                            [box, compute](Job& job) { return compute(box, job); }};
    };
    return {grid, chunkAt};
}

Block readForChunk(const Array& array, const Box& box, Job& job) {
    Block block = readBox(array, box, job);
    const auto reachesEnd = [](const Range& range, int64_t length) {
        return range.at(range.count) == length;
    };
    if (std::ranges::equal(box, array.shape, reachesEnd))
        verifyAfterReading(array, wholeBox(array.shape), job);
    return block;
}

} // namespace tg
