#pragma once

#include "core/array/array.h"

namespace tg {

/// The values of two arrays at the places where either stores one.
struct SparsePair {
    Block indices; ///< int64, of shape (count, rank).
    Block a;
    Block b;
};

/// Visits in turn, and within the memory budget, parts that cover a box of two Sparse arrays.
void forEachSparsePair(const Array& a, const Array& b, const Box& box, Job& job,
                       const std::function<void(const SparsePair&)>& visit);

} // namespace tg
