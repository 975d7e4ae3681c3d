#pragma once

#include "core/io/codecs/inflate_source.h"

#include <functional>

namespace tg::flate {

using NextByte = std::function<uint8_t()>;

/// The header, trailer and checksum around each member of a stream (RFC 1950 and 1952).
class Framing {
public:
    explicit Framing(const DeflateStream& stream)
        : m_frame(stream.frame), m_hasMembers(stream.hasMembers()),
          m_hasChecksum(stream.frame != DeflateFrame::Raw || stream.crc32) {}

    bool isGzip() const { return m_frame == DeflateFrame::Gzip; }
    bool hasMembers() const { return m_hasMembers; }
    bool beginsMember(uint8_t byte) const { return byte == (isGzip() ? 0x1f : 0x78); }

    /// Gives what is wrong with it, or null.
    const char* readHeader(const NextByte& next) const;
    /// The two parts of a trailer, if the frame has them. The length is modulo 2^32.
    std::optional<uint32_t> readChecksum(const NextByte& next) const;
    std::optional<uint32_t> readLength(const NextByte& next) const;

    uint32_t emptyChecksum() const { return m_frame == DeflateFrame::Zlib ? 1 : 0; }
    uint32_t extended(uint32_t checksum, std::span<const uint8_t> bytes) const;
    uint32_t joined(uint32_t first, uint32_t second, int64_t secondBytes) const;

private:
    DeflateFrame m_frame;
    bool m_hasMembers;
    bool m_hasChecksum;
};

} // namespace tg::flate
