#pragma once

#include "core/array/array.h"

namespace tg {

/// For `EncodedChunk::decode`, where a read that leaves nothing in the cache can do with less work. The
/// shortcut lies here, so that it is dropped by whoever rearranges the chunks.
struct DirectDecoder {
    /// Of what `whole` gives.
    DType dtype = DType::UInt8;
    Shape shape;
    std::function<Block(Job&)> whole;
    /// Only the values in a box of the chunk. Unless `destination` is empty, it is where they are to go, and
    /// the result may lie there already.
    std::function<Block(const Box&, std::span<uint8_t> destination, Job&)> part;

    Block operator()(Job& job) const { return whole(job); }
};

} // namespace tg
