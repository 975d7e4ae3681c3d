#pragma once

#include "core/array/array.h"

namespace tg::matlab {

/// The layout of a sparse matrix in versions 5 to 7.3. `values` and `rows` (MATLAB's "ir") have one axis, and
/// a place for each entry that `columnStarts` ("jc") counts.
Sparse sparseMatrix(const Shape& shape, Array values, Array rows, Array columnStarts);

/// How many entries there are. The file may have room for more.
int64_t countEntries(const Array& columnStarts, Job& job);

} // namespace tg::matlab
