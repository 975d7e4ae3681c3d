#pragma once

#include "core/io/bytes/byte_source.h"
#include "core/io/codecs/deflate.h"

#include <zlib.h>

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

/// A position in a compressed stream, with zlib's state there. A copy, which takes about 40 KiB,
/// goes on from the same place.
class InflateCursor {
public:
    /// `stream` must outlive the cursor and its copies.
    explicit InflateCursor(const DeflateStream& stream);
    InflateCursor(const InflateCursor& other);
    InflateCursor& operator=(const InflateCursor&) = delete;
    ~InflateCursor();

    /// In inflated bytes.
    int64_t position() const { return m_position; }
    /// The stream is over, and its length and checksums were right.
    bool hasEnded() const { return m_ended; }
    /// Fills `out`, unless the stream ends first. At most 1 GiB at a time.
    int64_t inflate(std::span<uint8_t> out, Job& job);

private:
    void refill(Job& job);
    void skipPadding(Job& job);
    void endMember(Job& job);
    [[noreturn]] void failDamaged(std::string_view reason) const;

    const DeflateStream& m_stream;
    z_stream m_zlib{};
    Bytes m_input;
    int64_t m_consumed = 0;
    int64_t m_position = 0;
    uint32_t m_crc32 = 0;
    bool m_ended = false;
};

} // namespace tg
