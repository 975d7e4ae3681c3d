#include "core/formats/matlab/sparse_matrix.h"

#include "core/engine/slicer.h"
#include "core/formats/matlab/classes.h"
#include "core/formats/scipy/layouts.h"

namespace tg::matlab {

Sparse sparseMatrix(const Shape& shape, Array values, Array rows, Array columnStarts) {
    values.name = "pr";
    rows.name = "ir";
    columnStarts.name = "jc";
    return scipy::compressedLayout(shape, scipy::Compressed::Columns, values, rows, columnStarts);
}

int64_t countEntries(const Array& columnStarts, Job& job) {
    const Block last = readUnverified(columnStarts, {Range::only(columnStarts.shape[0] - 1)}, job);
    const int64_t count = castNumbers(last, DType::Int64).values<int64_t>()[0];
    if (count < 0)
        fail(ErrorKind::Damaged, "it is damaged: it states {} entries", count);
    return count;
}

} // namespace tg::matlab
