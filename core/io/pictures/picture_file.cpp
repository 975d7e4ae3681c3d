#include "core/io/pictures/picture_file.h"

#include "core/base/error.h"
#include "core/work/job.h"

#include <algorithm>

namespace tg::pictures {

void failCutShort() {
    fail(ErrorKind::Truncated, "it is truncated: the file ends before the picture does");
}

const uint8_t* File::at(int64_t offset, int64_t length) {
    if (offset < 0 || length < 0 || offset > m_size || length > m_size - offset)
        failCutShort();
    const int64_t windowEnd = m_windowStart + m_window.size();
    if (offset < m_windowStart || offset + length > windowEnd) {
        m_job->checkCancelled();
        // A parser that walks on gets ever larger reads, since each may be a round trip.
        constexpr int64_t least = 64 * KiB;
        const bool walksOn = offset >= m_windowStart && offset <= windowEnd + least;
        const int64_t ahead = walksOn ? std::clamp(2 * m_window.size(), least, 4 * MiB) : least;
        m_window = m_source->fetch(offset, std::min(m_size - offset, std::max(length, ahead)), *m_job);
        m_windowStart = offset;
    }
    return m_window.data() + (offset - m_windowStart);
}

Bytes File::part(int64_t offset, int64_t length) {
    at(offset, length);
    return m_window.part(offset - m_windowStart, length);
}

uint32_t File::bigEndian(int64_t offset, int length) {
    uint32_t number = 0;
    for (const uint8_t byte : std::span(at(offset, length), length))
        number = number << 8 | byte;
    return number;
}

uint32_t File::littleEndian(int64_t offset, int length) {
    const uint8_t* bytes = at(offset, length);
    uint32_t number = 0;
    for (int i = 0; i < length; ++i)
        number |= uint32_t{bytes[i]} << 8 * i;
    return number;
}

bool File::holds(int64_t offset, std::string_view text) {
    return offset <= m_size - std::ssize(text) &&
           std::string_view(reinterpret_cast<const char*>(at(offset, std::ssize(text))), text.size()) == text;
}

} // namespace tg::pictures
