#pragma once

#include "core/array/array.h"

namespace tg {

class Runtime;

/// What it takes to read one array without waste.
struct Grain {
    Shape shape;              ///< The least that is worth reading, such as a chunk.
    std::vector<size_t> axes; ///< In the order of the storage, outermost first.
    int64_t valueBytes = 1;
    /// Reading less than `shape` decodes all of it, and not merely takes more calls.
    bool isDecoded = false;
    bool isSequential = false;
    bool isRemote = false;
    /// Any read may pass over everything that it stores.
    bool isSparse = false;
};

/// Of a readable array that is not empty.
Grain grainOf(const Array& array, Job& job);

/// Tiles that go with the grain of two arrays.
struct JointTiling {
    std::vector<size_t> axes; ///< Tiles are numbered along these, outermost first.
    Shape tile;
    /// A tile is more than one worker's share of the memory.
    bool runsAlone = false;

    int64_t count(const Shape& shape) const;
    Box box(int64_t number, const Shape& shape) const;
};

/// Nothing if the budget holds no such tile, as when one array is chunked by rows and the other by columns.
std::optional<JointTiling> planJointTiles(const Shape& shape, const Grain& a, const Grain& b,
                                          Runtime& runtime);
/// Large tiles that suit one array, with room for `pairBytes` to a value. One that runs alone is one chunk.
JointTiling planOwnTiles(const Shape& shape, const Grain& grain, int64_t pairBytes, Runtime& runtime);

} // namespace tg
