#include "core/formats/pytorch/tensors/conversions.h"

#include "core/engine/slicer.h"
#include "core/work/runtime.h"

#include <algorithm>

namespace tg::pytorch {
namespace {

/// A storage's size is only a claim until it is first read, so this comes before taking memory.
void requirePresent(const Array& part, Job& job) {
    if (elementCount(part.shape) > 0)
        readUnverified(part, boxAt(Index(part.shape.size(), 0)), job);
}

Block readAll(const Array& part, Job& job) {
    requirePresent(part, job);
    const Box box = wholeBox(part.shape);
    Block block = readBox(part, box, job);
    verifyAfterReading(part, box, job);
    return block;
}

std::vector<int64_t> readIndices(const Array& part, Job& job) {
    const Block block = readAll(part, job);
    if (block.dtype == DType::Int32)
        return {block.values<int32_t>().begin(), block.values<int32_t>().end()};
    return {block.values<int64_t>().begin(), block.values<int64_t>().end()};
}

void requireIndices(const Array& part, const Shape& shape) {
    if (part.shape != shape || (part.dtype != DType::Int64 && part.dtype != DType::Int32))
        fail(ErrorKind::Damaged, "its {} are {} {}, where integers of shape {} belong", part.name,
             part.typeName(), formatShape(part.shape), formatShape(shape));
    if (elementCount(shape) > limits::chunkBytes / 8)
        fail(ErrorKind::OverLimit, "its {} are over the limit of 2 GiB", part.name);
    // With strides of zero, a few bytes could stand for gigabytes.
    if (constexpr int64_t mostRepeats = 65'536; shape.back() > std::max(mostRepeats, spanOf(part)))
        fail(ErrorKind::Unsupported, "its {} repeat a few stored numbers, which is not supported", part.name);
}

int64_t storedCountOf(const Array& values) {
    if (values.shape.size() != 1)
        fail(ErrorKind::Unsupported, "a sparse tensor with dense or batch axes is not supported");
    if (values.byteSize() > limits::chunkBytes)
        fail(ErrorKind::OverLimit, "its values are over the limit of 2 GiB");
    return values.shape[0];
}

/// Entries may come in any order and repeat, so all form one part. `fill` makes a row for each
/// from the `stored` indices.
Sparse layoutOf(const Shape& shape, const Array& stored, Array values,
                std::function<void(std::span<int64_t>, Job&)> fill) {
    const Shape table{values.shape[0], std::ssize(shape)};
    if (elementCount(table) > limits::chunkBytes / 8)
        fail(ErrorKind::OverLimit, "its indices are over the limit of 2 GiB");
    const auto readTable = [=, fill = std::move(fill)](Job& job) {
        requirePresent(stored, job);
        Block indices = Block::allocate(DType::Int64, table);
        fill(indices.writable<int64_t>(), job);
        for (size_t i = 0; const int64_t index : indices.values<int64_t>()) {
            if (const size_t axis = i++ % shape.size(); index < 0 || index >= shape[axis])
                fail(ErrorKind::Damaged, "it has an entry at {} on axis {}, outside the shape {}", index,
                     axis, formatShape(shape));
        }
        return indices;
    };
    return {table[0],
            [=, values = std::move(values), owner = CacheOwner()](const Box&, Job& job, const auto& visit) {
                ChunkCache& cache = job.runtime().cache();
                visit({cache.get({owner, 0}, 16 * elementCount(table), job, [&] { return readTable(job); }),
                       cache.get({owner, 1}, values.byteSize().value_or(0), job,
                                 [&] { return readAll(values, job); })});
            }};
}

} // namespace

Sparse coordinateLayout(const Array& array, const Array& indices, Array values) {
    const int64_t count = storedCountOf(values);
    const int64_t rank = std::ssize(array.shape);
    requireIndices(indices, {rank, count});
    return layoutOf(array.shape, indices, std::move(values), [=](std::span<int64_t> rows, Job& job) {
        const std::vector<int64_t> columns = readIndices(indices, job);
        for (int64_t i = 0; i < std::ssize(rows); ++i)
            rows[i] = columns[i % rank * count + i / rank];
    });
}

Sparse compressedLayout(const Array& array, size_t axis, Array starts, const Array& indices, Array values) {
    const int64_t count = storedCountOf(values);
    if (array.shape.size() != 2)
        fail(ErrorKind::Damaged, "a compressed tensor of shape {} is not a matrix", formatShape(array.shape));
    requireIndices(starts, {checkedAdd(array.shape[axis], 1)});
    requireIndices(indices, {count});
    return layoutOf(array.shape, indices, std::move(values),
                    [=, starts = std::move(starts)](std::span<int64_t> rows, Job& job) {
                        const std::vector<int64_t> bounds = readIndices(starts, job);
                        const std::vector<int64_t> others = readIndices(indices, job);
                        if (bounds.front() != 0 || bounds.back() != count || !std::ranges::is_sorted(bounds))
                            fail(ErrorKind::Damaged, "its {} do not rise from 0 to {}", starts.name, count);
                        for (int64_t line = 0; line + 1 < std::ssize(bounds); ++line) {
                            for (int64_t entry = bounds[line]; entry < bounds[line + 1]; ++entry) {
                                rows[2 * entry + axis] = line;
                                rows[2 * entry + 1 - axis] = others[entry];
                            }
                        }
                    });
}

} // namespace tg::pytorch
