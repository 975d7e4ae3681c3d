#pragma once

#include "core/io/bytes/byte_source.h"
#include "core/io/codecs/deflate.h"

#include <vector>

namespace tg {

/// A piece of a file that is compressed on its own.
struct Segment {
    int64_t offset = 0;
    int64_t storedBytes = 0;
    int64_t size = 0; ///< When decoded.
};

/// The decoded segments of `file`, joined. This suits chunks that cut the flattened values, and
/// so form no grid. A segment is decoded whole through the cache or, if it is huge, entered
/// through checkpoints. Without a `frame`, the segments are stored as they are.
ByteSourcePtr segmentedSource(ByteSourcePtr file, std::optional<DeflateFrame> frame,
                              const std::vector<Segment>& segments);

} // namespace tg
