#include "core/formats/vineyard/tensor.h"

#include <algorithm>

namespace tg::vineyard {
namespace {

constexpr int64_t runBytes = 1 * MiB;

/// Each cell is consecutive in row-major order, and has at most `most` values.
std::vector<AxisCuts> gridOfRuns(const Shape& shape, int64_t most) {
    std::vector<AxisCuts> grid(shape.size());
    for (size_t axis = shape.size(); axis-- > 0;) {
        grid[axis] = AxisCuts::every(most, shape[axis]);
        most = std::max<int64_t>(1, most / std::max<int64_t>(1, shape[axis]));
    }
    return grid;
}

Block readRun(const std::vector<ByteSourcePtr>& blobs, int64_t first, const Shape& shape, Job& job) {
    const int64_t count = elementCount(shape);
    // Copied before they are checked, since shared memory could change in between.
    Block stored = Block::allocate(DType::Int64, {count + 1});
    blobs[ArrowStrings::Offsets]->read(first * 8, stored.data.writable(), job);
    const std::span<const int64_t> offsets = stored.values<int64_t>();
    const ByteSource& characters = *blobs[ArrowStrings::Characters];
    if (offsets.front() < 0 || !std::ranges::is_sorted(offsets) || offsets.back() > characters.size(job))
        fail(ErrorKind::Damaged,
             "the metadata disagrees with its blob: the offsets of its strings do not fit its {} bytes of "
             "text",
             characters.size(job));
    if (offsets.back() - offsets.front() > limits::chunkBytes)
        fail(ErrorKind::OverLimit, "a run of its strings is over the limit of 2 GiB for one chunk");

    const Bytes text = characters.fetch(offsets.front(), offsets.back() - offsets.front(), job);
    Bytes validity;
    if (blobs.size() > ArrowStrings::Validity)
        validity = blobs[ArrowStrings::Validity]->fetch(first / 8, divideUp(first % 8 + count, 8), job);
    std::vector<std::string_view> strings(count);
    for (int64_t i = 0, bit = first % 8; i < count; ++i, ++bit) {
        if (validity.size() == 0 || (validity.data()[bit / 8] >> bit % 8 & 1) != 0)
            strings[i] = text.text().substr(offsets[i] - offsets.front(), offsets[i + 1] - offsets[i]);
    }
    return Block::ofStrings(shape, strings);
}

Block readVerifiedRun(const std::vector<ByteSourcePtr>& blobs, int64_t first, const Shape& shape, Job& job) {
    const Result<Block> run = attempt([&] { return readRun(blobs, first, shape, job); });
    // Also after a failure: offsets that make no sense may be those of a deleted blob.
    for (const ByteSourcePtr& blob : blobs)
        blob->verify(job);
    if (!run)
        throw run.error();
    return *run;
}

} // namespace

Chunked stringRuns(const Tensor& tensor, const std::vector<ByteSourcePtr>& sources,
                   const CacheOwner& cacheOwner) {
    const int64_t bytesEach =
        std::max<int64_t>(16, tensor.bytes / std::max<int64_t>(1, elementCount(tensor.shape)));
    Chunked layout{.grid = gridOfRuns(tensor.shape, std::max<int64_t>(1, runBytes / bytesEach)),
                   .cacheOwner = cacheOwner};
    layout.chunkAt = [sources, bytesEach, grid = layout.grid, strides = rowMajorStrides(tensor.shape),
                      start = tensor.strings->first](const Index& position, Job&) -> Chunk {
        int64_t first = start;
        Shape shape;
        for (size_t axis = 0; axis < grid.size(); ++axis) {
            first += grid[axis].begin(position[axis]) * strides[axis];
            shape.push_back(grid[axis].end(position[axis]) - grid[axis].begin(position[axis]));
        }
        return EncodedChunk{elementCount(shape) * bytesEach,
                            [=](Job& job) { return readVerifiedRun(sources, first, shape, job); }};
    };
    return layout;
}

} // namespace tg::vineyard
