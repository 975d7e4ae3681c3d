#include "core/analysis/derive/transpose.h"

#include "core/base/limits.h"
#include "core/engine/slicer.h"
#include "core/engine/strided_copy.h"

#include <algorithm>
#include <numeric>

namespace tg {
namespace {

/// What each axis of the result has, given what the original's have.
template <typename T>
std::vector<T> reordered(const std::vector<T>& original, const AxisOrder& order, const T& ofNewAxis) {
    std::vector<T> result;
    result.reserve(order.size());
    for (const std::optional<size_t> axis : order)
        result.push_back(axis ? original[*axis] : ofNewAxis);
    return result;
}

/// The way back. `original` holds what the axes that were left out are to have.
template <typename T>
std::vector<T> inOriginalOrder(const std::vector<T>& result, const AxisOrder& order,
                               std::vector<T> original) {
    for (size_t axis = 0; axis < order.size(); ++axis) {
        if (const std::optional<size_t> from = order[axis])
            original[*from] = result[axis];
    }
    return original;
}

Chunked transposedChunks(const Chunked& layout, const AxisOrder& order) {
    Chunked result{.grid = reordered(layout.grid, order, AxisCuts::every(1, 1)),
                   .remote = layout.remote,
                   .conversion = layout.conversion};
    const size_t rank = layout.grid.size();
    result.chunkAt = [chunkAt = layout.chunkAt, order, rank](const Index& at, Job& job) -> Chunk {
        Chunk chunk = chunkAt(inOriginalOrder(at, order, Index(rank, 0)), job);
        if (const auto* nested = std::get_if<ArrayPtr>(&chunk))
            return transposed(*nested, order);
        if (const auto* encoded = std::get_if<EncodedChunk>(&chunk)) {
            // The copy counts towards the budget, but does not put a chunk over the limit.
            const int64_t copy = std::clamp<int64_t>(limits::chunkBytes - encoded->bytes, 0, encoded->bytes);
            return EncodedChunk{encoded->bytes + copy, [decode = encoded->decode, order, rank](Job& reader) {
                                    Block block = decode(reader);
                                    // A stack shares the chunks of its steps, which lack its first axis.
                                    if (block.shape.size() + 1 == rank)
                                        block.shape.insert(block.shape.begin(), 1);
                                    return transposed(block, order);
                                }};
        }
        return chunk;
    };
    if (layout.prefetch)
        result.prefetch = [prefetch = layout.prefetch, order, rank](const Box& box, Job& job) {
            prefetch(inOriginalOrder(box, order, Box(rank, Range::only(0))), job);
        };
    return result;
}

Sparse transposedEntries(const Sparse& layout, const AxisOrder& order, size_t rank) {
    return {layout.storedCount, [layout, order, rank](const Box& box, Job& job, const auto& visit) {
                const auto renumber = [&](const SparseEntries& entries) {
                    const int64_t count = entries.values.count();
                    Block indices = Block::allocate(DType::Int64, {count, std::ssize(order)});
                    int64_t* to = indices.writable<int64_t>().data();
                    const int64_t* from = entries.indices.values<int64_t>().data();
                    for (int64_t entry = 0; entry < count; ++entry, from += rank) {
                        for (const std::optional<size_t> axis : order)
                            *to++ = axis ? from[*axis] : 0;
                    }
                    visit({indices, entries.values});
                };
                layout.forEachPart(inOriginalOrder(box, order, Box(rank, Range::only(0))), job, renumber);
            }};
}

void requireAxes(const Shape& shape, const AxisOrder& order) {
    if (std::ranges::any_of(order, [&](std::optional<size_t> axis) { return axis >= shape.size(); }))
        fail(ErrorKind::Damaged, "it has the shape {}, with too few axes", formatShape(shape));
}

} // namespace

Block transposed(const Block& block, const AxisOrder& order) {
    requireAxes(block.shape, order);
    const Shape shape = reordered<int64_t>(block.shape, order, 1);
    const Shape from = reordered<int64_t>(rowMajorStrides(block.shape), order, 0);
    if (block.dtype == DType::String) {
        std::vector<std::string_view> strings(elementCount(shape));
        for (int64_t position = 0; std::string_view & text : strings) {
            const Index index = unravel(position++, shape);
            text = block.stringAt(std::inner_product(index.begin(), index.end(), from.begin(), int64_t{0}));
        }
        return Block::ofStrings(shape, strings);
    }
    Block result = Block::allocate(block.dtype, shape);
    const int64_t size = dtypeSize(block.dtype);
    const Shape to = rowMajorStrides(shape, size);
    std::vector<CopyAxis> loops(shape.size());
    for (size_t axis = 0; axis < shape.size(); ++axis)
        loops[axis] = {shape[axis], from[axis] * size, to[axis]};
    if (result.count() > 0)
        copyStrided(block.data.data(), result.data.writable().data(), std::move(loops), size);
    return result;
}

ArrayPtr transposed(const ArrayPtr& array, const AxisOrder& order) {
    if (array->problem() || array->items() || array->table())
        within(array->place(), [&] { requireRegular(*array); });
    requireAxes(array->shape, order);
    Array result = *array;
    result.shape = reordered<int64_t>(array->shape, order, 1);
    if (!array->axes.empty())
        result.axes = reordered(array->axes, order, Axis());
    for (ArrayPtr* alike : {&result.validity, &result.exactText, &result.raw})
        *alike = *alike && (*alike)->shape == array->shape ? transposed(*alike, order) : nullptr;
    if (order.empty() || order.front() != 0)
        result.gapAt = nullptr;
    result.isUntyped = false;
    result.origin.recipe = nullptr;
    if (auto* strided = std::get_if<Strided>(&result.layout))
        strided->strides = reordered<int64_t>(strided->strides, order, 0);
    else if (const Sparse* sparse = array->sparse())
        result.layout = transposedEntries(*sparse, order, array->shape.size());
    else
        result.layout = transposedChunks(std::get<Chunked>(array->layout), order);
    return std::make_shared<const Array>(std::move(result));
}

} // namespace tg
