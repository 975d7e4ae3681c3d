#include "core/formats/support/window_reader.h"

#include "core/base/error.h"
#include "core/work/job.h"

namespace tg {

std::string_view WindowReader::peek(int64_t offset, int64_t length) {
    if (offset < 0 || offset >= m_source->sizeBound())
        return {};
    length = std::min(length, m_source->sizeBound() - offset);
    const int64_t end = m_begin + std::ssize(m_window);
    if (offset < m_begin || offset + length > end) {
        m_job.checkCancelled();
        constexpr int64_t leastAhead = 2 * KiB;
        const int64_t gap = m_source->hints().remote ? 16 * KiB : leastAhead;
        const bool goesOn = offset >= m_begin && offset - end <= gap;
        m_ahead = goesOn ? std::clamp(2 * m_ahead, leastAhead, 256 * KiB) : leastAhead;
        // What is here already is kept, since going back in a compressed stream is slow.
        m_window.erase(0, offset >= m_begin ? offset - m_begin : m_window.size());
        m_begin = offset;
        const int64_t kept = std::ssize(m_window);
        m_window += m_source->peek(offset + kept, std::max(length - kept, m_ahead), m_job);
    }
    return std::string_view(m_window).substr(offset - m_begin, length);
}

std::string_view WindowReader::read(int64_t offset, int64_t length, std::string_view what) {
    m_source->require(offset, length, what);
    if (length > limits::headerBytes)
        fail(ErrorKind::OverLimit, "{} is over the limit of 256 MiB", what);
    const std::string_view bytes = peek(offset, length);
    if (std::ssize(bytes) < length)
        fail(ErrorKind::Truncated, "the file is truncated: it ends before offset {}, inside {}",
             offset + length, what);
    return bytes;
}

} // namespace tg
