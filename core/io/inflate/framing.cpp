#include "core/io/inflate/framing.h"

#include <QtEndian>
#include <libdeflate.h>
#include <zlib.h>

namespace tg::flate {
namespace {

uint32_t readLittleEndian(const NextByte& next, int bytes) {
    uint32_t number = 0;
    for (int i = 0; i < bytes; ++i)
        number |= uint32_t{next()} << 8 * i;
    return number;
}

const char* readZlibHeader(const NextByte& next) {
    const uint32_t method = next();
    const uint32_t flags = next();
    if ((method << 8 | flags) % 31 != 0)
        return "incorrect header check";
    if (method % 16 != 8)
        return "unknown compression method";
    if (method / 16 > 7)
        return "invalid window size";
    return flags & 0x20 ? "it needs a dictionary" : nullptr;
}

const char* readGzipHeader(const NextByte& unsummed) {
    enum Flag { HeaderCrc = 2, Extra = 4, Name = 8, Comment = 16, Reserved = 0xe0 };
    uint32_t crc = 0;
    const NextByte next = [&] {
        const uint8_t byte = unsummed();
        crc = libdeflate_crc32(crc, &byte, 1);
        return byte;
    };
    if (readLittleEndian(next, 2) != 0x8b1f)
        return "incorrect header check";
    const uint8_t method = next();
    const uint8_t flags = next();
    if (method != 8)
        return "unknown compression method";
    if (flags & Reserved)
        return "unknown header flags set";
    for (int left = 6; left > 0; --left)
        next();
    for (uint32_t left = flags & Extra ? readLittleEndian(next, 2) : 0; left > 0; --left)
        next();
    for (const Flag text : {Name, Comment}) {
        while (flags & text && next() != 0) {
        }
    }
    return flags & HeaderCrc && readLittleEndian(unsummed, 2) != (crc & 0xffff) ? "header crc mismatch"
                                                                                : nullptr;
}

} // namespace

const char* Framing::readHeader(const NextByte& next) const {
    if (m_frame == DeflateFrame::Raw)
        return nullptr;
    return isGzip() ? readGzipHeader(next) : readZlibHeader(next);
}

std::optional<uint32_t> Framing::readChecksum(const NextByte& next) const {
    if (m_frame == DeflateFrame::Raw)
        return std::nullopt;
    const uint32_t stated = readLittleEndian(next, 4);
    return isGzip() ? stated : qbswap(stated);
}

std::optional<uint32_t> Framing::readLength(const NextByte& next) const {
    return isGzip() ? std::optional(readLittleEndian(next, 4)) : std::nullopt;
}

uint32_t Framing::extended(uint32_t checksum, std::span<const uint8_t> bytes) const {
    if (!m_hasChecksum || bytes.empty())
        return checksum;
    return (m_frame == DeflateFrame::Zlib ? libdeflate_adler32 : libdeflate_crc32)(checksum, bytes.data(),
                                                                                   bytes.size());
}

uint32_t Framing::joined(uint32_t first, uint32_t second, int64_t secondBytes) const {
    return static_cast<uint32_t>(m_frame == DeflateFrame::Zlib ? adler32_combine(first, second, secondBytes)
                                                               : crc32_combine(first, second, secondBytes));
}

} // namespace tg::flate
