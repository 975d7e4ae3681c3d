#include "core/base/limits.h"
#include "core/engine/slicer.h"
#include "core/formats/scipy/entries.h"
#include "core/formats/scipy/layouts.h"

#include <algorithm>

namespace tg::scipy {
namespace {

/// data[k, j] stands in column j, and offsets[k] rows above the main diagonal.
struct Diagonals {
    Shape shape;
    Array data;
    std::vector<int64_t> offsets;

    /// The columns in which a diagonal crosses `box`.
    Range crossing(int64_t offset, const Box& box) const {
        if (offset <= -shape[0] || offset >= data.shape[1])
            return {};
        const auto [top, bottom] = extentOf(box[0]);
        const auto [left, right] = extentOf(box[1]);
        const int64_t first = std::max(left, checkedAdd(top, offset));
        const int64_t last = std::min({right, checkedAdd(bottom, offset), data.shape[1] - 1});
        return {first, 1, last >= first ? last - first + 1 : 0};
    }

    void forEachPart(const Box& box, Job& job, const Visit& visit) const {
        for (int64_t diagonal = 0; diagonal < std::ssize(offsets); ++diagonal) {
            const Range all = crossing(offsets[diagonal], box);
            for (int64_t done = 0; done < all.count; done += entriesPerRead) {
                const Range columns = all.part(done, std::min(entriesPerRead, all.count - done));
                SparseEntries entries{Block::allocate(DType::Int64, {columns.count, 2}),
                                      readBox(data, {Range::only(diagonal), columns}, job)};
                entries.values.shape = {columns.count};
                const std::span<int64_t> out = entries.indices.writable<int64_t>();
                for (int64_t i = 0; i < columns.count; ++i) {
                    out[2 * i] = columns.at(i) - offsets[diagonal];
                    out[2 * i + 1] = columns.at(i);
                }
                visit(entries);
            }
        }
        verifyMembers({&data}, box, shape, job);
    }
};

} // namespace

Sparse diagonalLayout(const Shape& shape, const Array& data, const Array& offsets, Job& job) {
    if (shape.size() != 2 || data.shape.size() != 2)
        fail(ErrorKind::Damaged, "it is damaged: both it and its 'data' must have two axes");
    requireShape(offsets, {data.shape[0]});
    if (offsets.byteSize() > limits::headerBytes)
        fail(ErrorKind::OverLimit, "its offsets are over the limit of 256 MiB");
    const Diagonals diagonals{shape, data, readIntegers(offsets, wholeBox(offsets.shape), job)};
    std::vector<int64_t> sorted = diagonals.offsets;
    std::ranges::sort(sorted);
    if (const auto twice = std::ranges::adjacent_find(sorted); twice != sorted.end())
        fail(ErrorKind::Damaged, "it is damaged: 'offsets' holds {} twice", *twice);
    int64_t count = 0;
    for (const int64_t offset : sorted)
        count += diagonals.crossing(offset, wholeBox(shape)).count;
    return {count, std::bind_front(&Diagonals::forEachPart, diagonals)};
}

} // namespace tg::scipy
