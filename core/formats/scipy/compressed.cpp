#include "core/engine/slicer.h"
#include "core/formats/scipy/entries.h"
#include "core/formats/scipy/layouts.h"

#include <algorithm>

namespace tg::scipy {
namespace {

/// Told as for CSR. In CSC the axes swap, and in BSR rows, columns and values are those of blocks.
struct Matrix {
    Shape shape;
    Compressed along;
    Array data;
    Array indices;
    Array indptr;
    int64_t blockRows = 1;
    int64_t blockColumns = 1;

    /// A 1-D array is one row.
    bool isFlat() const { return shape.size() == 1; }
    size_t rowAxis() const { return along == Compressed::Rows ? 0 : 1; }
    size_t columnAxis() const { return isFlat() ? 0 : 1 - rowAxis(); }
    int64_t blockSize() const { return blockRows * blockColumns; }

    /// Where each of `rows` begins, and where the last ends.
    std::vector<int64_t> boundsOf(const Range& rows, Job& job) const {
        // With a neighbour on each side, so that a wrong bound at the edge shows too.
        const int64_t first = std::max<int64_t>(0, rows.start - 1);
        const int64_t end = std::min(indptr.shape[0], rows.at(rows.count) + 2);
        const std::vector<int64_t> bounds = readIntegers(indptr, {{first, 1, end - first}}, job);
        requireBelow(bounds, indices.shape[0] + 1, indptr);
        if (!std::ranges::is_sorted(bounds) || (first == 0 && bounds[0] != 0))
            fail(ErrorKind::Damaged, "it is damaged: 'indptr' does not rise from 0");
        const auto begin = bounds.begin() + (rows.start - first);
        return {begin, begin + rows.count + 1};
    }

    /// `wanted` counts single values, and lies within `bounds`, which begin at `firstRow`.
    SparseEntries read(const Range& wanted, int64_t firstRow, const std::vector<int64_t>& bounds,
                       Job& job) const {
        const int64_t size = blockSize();
        const Range blocks{wanted.start / size, 1,
                           divideUp(wanted.at(wanted.count), size) - wanted.start / size};
        const std::vector<int64_t> columns = readIntegers(indices, {blocks}, job);
        requireBelow(columns, shape[columnAxis()] / blockColumns, indices);
        Box stored = wholeBox(data.shape);
        stored[0] = blocks;
        SparseEntries entries{Block::allocate(DType::Int64, {wanted.count, std::ssize(shape)}),
                              readBox(data, stored, job)};
        const int64_t itemSize = dtypeSize(data.dtype);
        entries.values.data =
            entries.values.data.part(wanted.start % size * itemSize, wanted.count * itemSize);
        entries.values.shape = {wanted.count};

        int64_t* index = entries.indices.writable<int64_t>().data();
        auto rowEnd = std::ranges::upper_bound(bounds, blocks.start);
        for (int64_t entry = wanted.start; entry < wanted.at(wanted.count); ++entry, index += shape.size()) {
            const int64_t block = size == 1 ? entry : entry / size;
            const auto [down, across] = size == 1 ? std::ldiv_t{} : std::ldiv(entry % size, blockColumns);
            while (*rowEnd <= block)
                ++rowEnd;
            index[rowAxis()] = (firstRow + (rowEnd - bounds.begin() - 1)) * blockRows + down;
            index[columnAxis()] = columns[block - blocks.start] * blockColumns + across;
        }
        return entries;
    }

    void forEachPart(const Box& box, Job& job, const Visit& visit) const {
        const auto [low, high] = extentOf(isFlat() ? Range::only(0) : box[rowAxis()]);
        const int64_t end = divideUp(high + 1, blockRows);
        for (int64_t first = low / blockRows; first < end; first += entriesPerRead) {
            const std::vector<int64_t> bounds =
                boundsOf({first, 1, std::min(entriesPerRead, end - first)}, job);
            const auto readSome = [&](const Range& wanted) { return read(wanted, first, bounds, job); };
            // As many whole rows as one read takes, but at least one that has entries.
            for (int64_t begin = bounds.front(), next = 0; begin < bounds.back(); begin = next) {
                next =
                    std::max(*std::ranges::upper_bound(bounds, begin),
                             *(std::ranges::upper_bound(bounds, begin + entriesPerRead / blockSize()) - 1));
                visitRun({begin * blockSize(), 1, (next - begin) * blockSize()}, box, readSome, job, visit);
            }
        }
        verifyMembers({&data, &indices, &indptr}, box, shape, job);
    }
};

} // namespace

Sparse compressedLayout(const Shape& shape, Compressed along, const Array& data, const Array& indices,
                        const Array& indptr) {
    Matrix matrix{shape, along, data, indices, indptr};
    const bool hasBlocks = data.shape.size() == 3 && along == Compressed::Rows;
    if (shape.size() != 2 && (!matrix.isFlat() || along != Compressed::Rows || hasBlocks))
        fail(ErrorKind::Damaged, "it is damaged: its format does not allow the shape {}", formatShape(shape));
    requireShape(indices, {elementCount(indices.shape)});
    if (hasBlocks) {
        matrix.blockRows = data.shape[1];
        matrix.blockColumns = data.shape[2];
        if (matrix.blockSize() == 0 || shape[0] % matrix.blockRows != 0 ||
            shape[1] % matrix.blockColumns != 0)
            fail(ErrorKind::Damaged, "it is damaged: blocks of {} by {} do not divide the shape {}",
                 matrix.blockRows, matrix.blockColumns, formatShape(shape));
    }
    requireShape(data,
                 hasBlocks ? Shape{indices.shape[0], matrix.blockRows, matrix.blockColumns} : indices.shape);
    requireShape(indptr, {checkedAdd(matrix.isFlat() ? 1 : shape[matrix.rowAxis()] / matrix.blockRows, 1)});
    return {elementCount(data.shape), std::bind_front(&Matrix::forEachPart, matrix)};
}

} // namespace tg::scipy
