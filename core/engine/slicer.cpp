#include "core/engine/slicer.h"

#include "core/engine/chunked_reader.h"
#include "core/engine/sparse_reader.h"
#include "core/engine/stacking.h"
#include "core/engine/strided_copy.h"
#include "core/engine/strided_reader.h"
#include "core/io/bytes/byte_source.h"

#include <algorithm>

namespace tg {

void requireInside(const Box& box, const Shape& shape) {
    const auto fits = [](const Range& range, int64_t length) {
        if (range.count <= 0)
            return range.count == 0;
        int64_t last = 0;
        if (__builtin_mul_overflow(range.count - 1, range.step, &last) ||
            __builtin_add_overflow(range.start, last, &last))
            return false;
        return range.step != 0 && std::min(range.start, last) >= 0 && std::max(range.start, last) < length;
    };
    if (!std::ranges::equal(box, shape, fits))
        fail(ErrorKind::Usage, "the selection lies outside the shape {}", formatShape(shape));
}

void requireRegular(const Array& array) {
    if (const Error* problem = array.problem())
        throw *problem;
    if (array.table())
        fail(ErrorKind::Unsupported, "it is a table; name one of its columns");
    if (array.items())
        fail(ErrorKind::Unsupported, "its items differ in shape; give the index of one");
    if (array.validity)
        fail(ErrorKind::Unsupported, "some of its values may be missing, which this does not allow for");
}

Block readUnverified(const Array& array, const Box& box, Job& job) {
    requireRegular(array);
    requireInside(box, array.shape);
    const Shape shape = shapeOf(box);
    if (elementCount(shape) == 0)
        return array.dtype == DType::String ? Block::ofStrings(shape, {})
                                            : Block::allocate(array.dtype, shape);
    if (const auto* strided = std::get_if<Strided>(&array.layout))
        return readStrided(array.dtype, *strided, box, job);
    if (array.sparse())
        return readSparse(array, box, job);
    return readChunked(array.dtype, std::get<Chunked>(array.layout), box, job);
}

void verifyAfterReading(const Array& array, const Box& box, Job& job, Checksums checksums) {
    const auto* strided = std::get_if<Strided>(&array.layout);
    // Each read of a step has done what is quick.
    if (array.gapAt && checksums == Checksums::Verify)
        verifySteps(array, box, job, checksums);
    if (!strided)
        return;
    const bool isQuick = array.byteSize() <= 8 * MiB || strided->source->hints().revocable;
    if (isQuick || (checksums == Checksums::Verify &&
                    (shapeOf(box) == array.shape || strided->source->hints().sequential)))
        within(array.place(), [&] { strided->source->verify(job); });
}

Block readBox(const Array& array, const Box& box, Job& job) {
    Block block = within(array.place(), [&] { return readUnverified(array, box, job); });
    // The caller keeps the block for longer than the check below holds.
    if (const auto* strided = std::get_if<Strided>(&array.layout);
        strided && strided->source->hints().revocable)
        block.data = copyOf(block.data);
    verifyAfterReading(array, box, job, Checksums::OnlyIfQuick);
    return block;
}

Block readSlice(const Array& array, const Slice& slice, Job& job) {
    Block block = readBox(array, slice.box, job);
    block.shape = slice.shape();
    return block;
}

} // namespace tg
