#pragma once

#include "core/array/array.h"
#include "core/formats/zarr/codecs/codec.h"
#include "core/formats/zarr/node.h"

namespace tg::zarr {

/// How a box of items becomes bytes. Shapes and strides follow the array's own axes.
struct Packing {
    Shape shape;
    std::vector<size_t> order; ///< The axes as they are stored, outermost first.
    bool isBigEndian = false;  ///< In version 2 the dtype says so instead.
    /// "vlen-utf8" or "vlen-bytes", if each item is a length and then that many bytes.
    std::string stringCodec;
    std::vector<Codec> codecs; ///< In the order of encoding.

    Shape strides(int64_t itemSize) const;
    /// What the first `steps` codecs make of `size` bytes.
    Size storedSize(Size size, size_t steps = SIZE_MAX) const;
    ExpectedSize expectedAfter(Size size, size_t steps) const;
    static void requireSize(int64_t found, int64_t expected);
    /// Throws unless the result has `size` bytes. It may lie in `destination`: see ExpectedSize.
    Bytes decode(Bytes stored, Size size, std::span<uint8_t> destination = {}) const;
};

/// A box that holds smaller ones, and an index of where they lie.
struct Sharding {
    Packing shard;
    /// Of an offset and a length for each smaller box, along one more axis.
    Packing index;
    bool isIndexFirst = false;
};

/// Throws OverLimit if it is too large.
int64_t indexBytesOf(const Packing& index);

struct Pipeline {
    std::vector<Sharding> shardings; ///< Outermost first.
    Packing chunk;
    /// The axes along which the files of a rectilinear grid differ in length. Each ends where its last file
    /// does, which may be beyond the array. Along these, level 0's shape has a length that divides them all.
    std::map<size_t, AxisCuts> uneven;

    /// What the file at a position of the grid holds.
    Shape shapeOfFile(const Index& position) const;
    /// How the boxes of a level divide an axis of this length.
    AxisCuts cutsAt(size_t level, size_t axis, int64_t length) const;
    /// Level 0 is what one file holds, and the last level is a chunk.
    const Shape& shapeAt(size_t level) const {
        return level < shardings.size() ? shardings[level].shard.shape : chunk.shape;
    }
    Storage description() const;
};

/// A shape, as metadata gives it.
Shape lengthsIn(const Json& list);

/// Reads an array's metadata. Throws Unsupported with the name of a codec that we lack.
Pipeline parsePipeline(const Node& array, const Shape& shape);

/// The settings of a version 2 codec. For a shuffle filter they state the size that it worked with, which
/// netCDF-C gives as 0, or not at all.
Json withShuffleSize(const Json& codec, const Node& array);
/// Whether it has such a filter, of which zarr-python makes wrong values.
bool hasUnsizedShuffle(const Node& array);

} // namespace tg::zarr
