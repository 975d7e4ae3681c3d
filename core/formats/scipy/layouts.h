#pragma once

#include "core/array/array.h"

namespace tg::scipy {

// Each checks the members' dtypes and shapes at once, and their values as it reads them.

enum class Compressed { Rows, Columns };

/// CSR and CSC, or BSR if `data` has three axes.
Sparse compressedLayout(const Shape& shape, Compressed along, const Array& data, const Array& indices,
                        const Array& indptr);

/// COO. `coordinates` is one array for each axis, or one with a row for each.
Sparse coordinateLayout(const Shape& shape, const Array& data, const std::vector<Array>& coordinates);

/// DIA. It reads the offsets.
Sparse diagonalLayout(const Shape& shape, const Array& data, const Array& offsets, Job& job);

} // namespace tg::scipy
