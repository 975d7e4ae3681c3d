#include "core/io/codecs/inflate_cursor.h"

#include "core/base/error.h"
#include "core/work/job.h"

#include <libdeflate.h>

namespace tg {

InflateCursor::InflateCursor(const DeflateStream& stream) : m_stream(stream) {
    int windowBits = -MAX_WBITS;
    if (stream.frame != DeflateFrame::Raw)
        windowBits = stream.frame == DeflateFrame::Gzip ? MAX_WBITS + 16 : MAX_WBITS;
    if (inflateInit2(&m_zlib, windowBits) != Z_OK)
        throw std::bad_alloc();
}

InflateCursor::InflateCursor(const InflateCursor& other)
    : m_stream(other.m_stream), m_consumed(other.m_consumed), m_position(other.m_position),
      m_crc32(other.m_crc32), m_ended(other.m_ended) {
    if (inflateCopy(&m_zlib, const_cast<z_stream*>(&other.m_zlib)) != Z_OK)
        throw std::bad_alloc();
    m_zlib.avail_in = 0;
}

InflateCursor::~InflateCursor() {
    inflateEnd(&m_zlib);
}

int64_t InflateCursor::inflate(std::span<uint8_t> out, Job& job) {
    m_zlib.next_out = out.data();
    m_zlib.avail_out = static_cast<uInt>(out.size());
    while (m_zlib.avail_out > 0 && !m_ended) {
        if (m_zlib.avail_in == 0)
            refill(job);
        const uInt offered = m_zlib.avail_in;
        const uint8_t* const begin = m_zlib.next_out;
        const int status = ::inflate(&m_zlib, Z_NO_FLUSH);
        m_consumed += offered - m_zlib.avail_in;
        m_position += m_zlib.next_out - begin;
        if (m_stream.crc32)
            m_crc32 = libdeflate_crc32(m_crc32, begin, m_zlib.next_out - begin);

        if (m_stream.size && m_position > *m_stream.size)
            failDamaged(fmt::format("it inflates to more than the stated {} bytes", *m_stream.size));
        if (m_position > m_stream.mostBytes)
            failDamaged("it inflates far past the size that its contents state");
        if (status == Z_STREAM_END)
            endMember(job);
        else if (status == Z_MEM_ERROR)
            throw std::bad_alloc();
        else if (status == Z_BUF_ERROR)
            fail(ErrorKind::Truncated,
                 "the compressed data is truncated: it ends at offset {}, in mid-stream",
                 m_stream.offset + m_consumed);
        else if (status != Z_OK)
            failDamaged(m_zlib.msg ? m_zlib.msg : "it needs a dictionary");
    }
    return std::ssize(out) - m_zlib.avail_out;
}

void InflateCursor::refill(Job& job) {
    job.checkCancelled();
    // Small at first, as listing an archive reads only the header of each member.
    const int64_t wanted = m_consumed == 0 ? 4 * KiB : 64 * KiB;
    m_input = m_stream.source->fetch(m_stream.offset + m_consumed,
                                     std::min(wanted, m_stream.storedBytes - m_consumed), job);
    m_zlib.next_in = const_cast<uint8_t*>(m_input.data());
    m_zlib.avail_in = static_cast<uInt>(m_input.size());
}

/// As in Python's gzip, zeros may lie between members as well as after them.
void InflateCursor::skipPadding(Job& job) {
    while (m_consumed < m_stream.storedBytes) {
        if (m_zlib.avail_in == 0)
            refill(job);
        if (*m_zlib.next_in != 0)
            return;
        ++m_zlib.next_in;
        --m_zlib.avail_in;
        ++m_consumed;
    }
}

void InflateCursor::endMember(Job& job) {
    if (m_stream.hasMembers()) {
        skipPadding(job);
        const bool isGzip = m_stream.frame == DeflateFrame::Gzip;
        const int64_t smallestMember = isGzip ? 20 : 8;
        const std::string next = m_stream.source->peek(
            m_stream.offset + m_consumed, std::min(smallestMember, m_stream.storedBytes - m_consumed), job);
        if (next.starts_with(isGzip ? '\x1f' : '\x78')) {
            inflateReset(&m_zlib);
            return;
        }
        // Anything else may be a further member whose start is damaged.
        if (std::ssize(next) == smallestMember)
            failDamaged(
                fmt::format("what follows it is neither padding nor more {} data", isGzip ? "gzip" : "zlib"));
    }
    if (m_stream.size && m_position != *m_stream.size)
        failDamaged(fmt::format("it inflates to {} bytes, not the stated {}", m_position, *m_stream.size));
    if (m_stream.crc32 && m_crc32 != *m_stream.crc32)
        failDamaged("its CRC-32 checksum does not match");
    m_ended = true;
}

void InflateCursor::failDamaged(std::string_view reason) const {
    fail(ErrorKind::Damaged, "the compressed data between offsets {} and {} is damaged: {}", m_stream.offset,
         m_stream.offset + m_consumed,
         reason == "incorrect data check" ? "its checksum does not match" : reason);
}

} // namespace tg
