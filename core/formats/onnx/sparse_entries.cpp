#include "core/formats/onnx/tensor_array.h"

#include "core/array/convert.h"
#include "core/engine/slicer.h"
#include "core/work/job.h"

namespace tg::onnx {
namespace {

/// The coordinates of the entries from number `first` on. `previous` is the position of the one before, and
/// moves on. As ONNX demands that positions rise, no two parts share an index.
Block coordinatesOf(const Block& stored, const Shape& shape, int64_t first, int64_t& previous) {
    const int64_t count = stored.shape[0];
    const auto rank = std::ssize(shape);
    const int64_t size = elementCount(shape);
    Block coordinates = Block::allocate(DType::Int64, {count, rank});
    const int64_t* in = stored.values<int64_t>().data();
    int64_t* out = coordinates.writable<int64_t>().data();
    for (int64_t entry = first; entry < first + count; ++entry, out += rank) {
        const auto below = [&](int64_t length) {
            if (*in < 0 || *in >= length)
                fail(ErrorKind::Damaged, "the index of its entry {} lies outside its shape", entry);
            return *in++;
        };
        int64_t position = 0;
        if (stored.shape.size() == 1) {
            position = below(size);
        } else {
            for (const int64_t length : shape)
                position = position * length + below(length);
        }
        if (position <= std::exchange(previous, position))
            fail(ErrorKind::Damaged, "its indices do not rise at entry {}, as ONNX demands", entry);
        for (int64_t axis = rank; axis-- > 0; position /= shape[axis])
            out[axis] = position % shape[axis];
    }
    return coordinates;
}

} // namespace

Sparse sparseEntries(const Shape& shape, Array values, Array indices) {
    if (shape.empty() || values.shape.size() != 1)
        fail(ErrorKind::Damaged, "it is sparse, with the shape {} and values of the shape {}",
             formatShape(shape), formatShape(values.shape));
    const int64_t count = values.shape[0];
    if (dtypeKind(indices.dtype) != DTypeKind::Signed ||
        (indices.shape != values.shape && indices.shape != Shape{count, std::ssize(shape)}))
        fail(ErrorKind::Damaged, "its indices, {} {}, do not fit its {} values", dtypeName(indices.dtype),
             formatShape(indices.shape), count);
    const auto forEachPart = [shape, count, values = std::move(values), indices = std::move(indices)](
                                 const Box&, Job& job,
                                 const std::function<void(const SparseEntries&)>& visit) {
        constexpr int64_t entriesInPart = 1 << 16;
        int64_t previous = -1;
        for (int64_t first = 0; first < count; first += entriesInPart) {
            job.checkCancelled();
            Box part = wholeBox(indices.shape);
            part[0] = {.start = first, .count = std::min(entriesInPart, count - first)};
            const Block stored = widened(readUnverified(indices, part, job), DType::Int64);
            Block coordinates = coordinatesOf(stored, shape, first, previous);
            visit({std::move(coordinates), readUnverified(values, {part[0]}, job)});
        }
        for (const Array* member : {&indices, &values})
            verifyAfterReading(*member, wholeBox(member->shape), job);
    };
    return {count, forEachPart};
}

} // namespace tg::onnx
