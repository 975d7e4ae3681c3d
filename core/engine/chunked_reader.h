#pragma once

#include "core/array/array.h"

namespace tg {

/// Reads a box that is not empty from the chunks that it touches, each decoded once, in parallel.
Block readChunked(DType dtype, const Chunked& layout, const Box& box, Job& job);

/// Cuts the positions of `box` where they pass from one chunk to another.
std::vector<AxisCuts> chunksIn(const Chunked& layout, const Box& box);

/// The chunk that holds all of `wanted`, not yet decoded.
Chunk describeChunk(const Chunked& layout, const Box& wanted, Job& job);

/// A chunk as an array, which keeps what was decoded whatever the cache does.
struct OpenChunk {
    ArrayPtr values;
    Box inside; ///< What was wanted, in the indices of `values`.
    std::string place;
    bool isDecoded = false; ///< False for a chunk that is an array of its own.
};

OpenChunk openChunk(DType dtype, const Chunked& layout, const Box& wanted, Job& job);

/// The one value of a box that is not empty, if it lies wholly in absent chunks.
std::optional<Block> fillOf(const Array& array, const Box& box, Job& job);

} // namespace tg
