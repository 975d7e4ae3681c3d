#include "core/engine/computed_layout.h"

#include "core/array/axis_cuts.h"
#include "core/engine/region.h"
#include "core/work/job.h"

namespace tg {

Chunked computedLayout(std::vector<AxisCuts> grid, Computation computation) {
    Chunked layout{std::move(grid)};
    layout.chunkAt = [grid = layout.grid, shared = std::make_shared<const Computation>(
                                              std::move(computation))](const Index& at, Job& job) -> Chunk {
        Box box;
        bool isFirst = true;
        bool isLast = true;
        for (size_t axis = 0; axis < grid.size(); ++axis) {
            const int64_t begin = grid[axis].begin(at[axis]);
            box.push_back({begin, 1, grid[axis].end(at[axis]) - begin});
            isFirst = isFirst && at[axis] == 0;
            isLast = isLast && at[axis] + 1 == grid[axis].parts();
        }
        // Here and not while decoding, since a picture may have left the chunk in the cache. A single chunk
        // reads, and so verifies, all of its input.
        if (isLast && !isFirst && job.priority() == Priority::Background) {
            for (const Computation::Input& input : shared->inputs)
                verifyAfterReading(*input.array, input.box, job);
        }
        return EncodedChunk{elementCount(shapeOf(box)) * shared->workingBytesPerValue,
                            [shared, box](Job& reader) { return shared->compute(box, reader); }};
    };
    return layout;
}

Array mapped(const ArrayPtr& input, DType dtype, const std::function<Block(const Box&, Job&)>& compute) {
    Array result = *input;
    result.dtype = dtype;
    Chunked layout = computedLayout(
        rowMajorGrid(input->shape, 64 * KiB),
        {{{input, wholeBox(input->shape)}}, dtypeSize(input->dtype) + dtypeSize(dtype), compute});
    layout.remote = isRemote(*input);
    result.layout = std::move(layout);
    return result;
}

Array converted(const ArrayPtr& input, DType dtype, const std::function<Block(const Block&)>& apply) {
    Array result = *input;
    result.dtype = dtype;
    auto* strided = std::get_if<Strided>(&result.layout);
    auto* chunked = std::get_if<Chunked>(&result.layout);
    if (!strided && !chunked)
        return mapped(input, dtype,
                      [=](const Box& box, Job& job) { return apply(readBox(*input, box, job)); });
    std::shared_ptr<const Conversion>& conversion = strided ? strided->conversion : chunked->conversion;
    Conversion next{input->dtype, apply};
    if (conversion)
        next = {conversion->stored,
                [apply, first = conversion](const Block& stored) { return apply(first->apply(stored)); }};
    conversion = std::make_shared<const Conversion>(std::move(next));
    return result;
}

std::vector<Axis> axesOf(const Array& array, const Slice& slice) {
    std::vector<Axis> axes;
    if (array.axes.empty())
        return axes;
    for (const std::optional<size_t> from : slice.arrayAxes()) {
        Axis& axis = axes.emplace_back(from ? array.axes[*from] : Axis{});
        if (!axis.coordinates || slice.box[*from] == Range::all(array.shape[*from]))
            continue;
        const auto read = [all = axis.coordinates, kept = slice.box[*from]](const Box& box, Job& job) {
            return readBox(*all, {kept.part(box[0].start, box[0].count)}, job);
        };
        Array part = *axis.coordinates;
        part.shape = {slice.box[*from].count};
        part.axes.clear();
        part.layout = computedLayout(rowMajorGrid(part.shape, 64 * KiB),
                                     {{{axis.coordinates, {slice.box[*from]}}}, dtypeSize(part.dtype), read});
        axis.coordinates = std::make_shared<const Array>(std::move(part));
    }
    return axes;
}

} // namespace tg
