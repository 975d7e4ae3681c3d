#pragma once

#include "core/formats/pickle/values/numpy_values.h"

namespace tg::pickle {

/// Whether it is one of SciPy's sparse matrices or arrays.
bool isSparseMatrix(const Value& value);

/// The nameless array for such a value. It is Unreadable if need be.
Array sparseMatrixOf(const Value& value, NumpyValues& numpy, Job& job);

} // namespace tg::pickle
