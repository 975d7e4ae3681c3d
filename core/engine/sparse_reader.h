#pragma once

#include "core/array/array.h"

namespace tg {

// All of these take an array that is Sparse.

/// Values of a box that are not fill.
struct SparsePart {
    std::vector<int64_t> positions; ///< Row-major in the box. None occurs twice, in any part.
    Block values;
};

/// Visits parts in turn, with the entries of one index added up. Errors name the array.
void forEachSparsePart(const Array& array, const Box& box, Job& job,
                       const std::function<void(const SparsePart&)>& visit);

/// The box with its fill written out, for the slicer.
Block readSparse(const Array& array, const Box& box, Job& job);

/// The first `limit` entries as the file has them: in its order, and with repeats.
SparseEntries storedEntries(const Array& array, Job& job, int64_t limit = INT64_MAX);

/// The layout of entries that are in memory.
Sparse sparseLayout(const SparseEntries& entries);

} // namespace tg
