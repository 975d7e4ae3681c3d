#pragma once

#include "core/io/bytes/byte_source.h"
#include "core/io/codecs/deflate.h"

namespace tg {

/// Where a compressed stream lies, and what its container says about it.
struct DeflateStream {
    ByteSourcePtr source;
    int64_t offset = 0;
    int64_t storedBytes = 0;
    DeflateFrame frame = DeflateFrame::Gzip;
    std::optional<int64_t> size;
    std::optional<uint32_t> crc32; ///< Of the inflated bytes, for a frame that has none.
    /// For contents that state their own size, which is then no promise.
    int64_t mostBytes = INT64_MAX;
    /// It is all of a file, so further members may follow the first, and nothing else. Gzip always is.
    bool isFile = false;

    bool hasMembers() const { return isFile || frame == DeflateFrame::Gzip; }
};

/// The inflated bytes of one compressed stream, entered at any offset through checkpoints that
/// reads leave behind. A long run of reads from a local source is decoded on all cores. Once damage
/// is found every read throws, as no part can be trusted.
ByteSourcePtr inflatedSource(DeflateStream stream);

} // namespace tg
