#pragma once

#include "core/array/array.h"

namespace tg {

/// Gets a number, from 0 and without gaps, the values of both arrays in one box, and how many times they
/// count: where the chunks of both are absent, the two fills come once.
using TilePairConsumer = std::function<void(int64_t, const Block&, const Block&, int64_t)>;

/// Streams two readable arrays of one shape, not empty, side by side, as forEachTile does one.
/// If both are compressed and the budget holds no tile that suits both, one passes through a temporary
/// file, so that neither is decoded again and again.
void forEachTilePair(const Array& a, const Array& b, Job& job, const TilePairConsumer& consume);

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
