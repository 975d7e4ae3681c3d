#include "core/formats/support/header_cursor.h"

#include "core/base/error.h"
#include "core/work/job.h"

namespace tg {

std::string_view HeaderCursor::line() {
    while (m_ahead.find('\n') == m_ahead.npos)
        readAhead(m_ahead.size() + 1);
    const std::string_view text = take(m_ahead.find('\n'));
    take(1);
    return text;
}

void HeaderCursor::readAhead(uint64_t wanted) {
    m_job.checkCancelled();
    const auto length = static_cast<int64_t>(std::min<uint64_t>(wanted, INT64_MAX));
    m_source->require(m_position, length, m_what);
    if (length > limits::headerBytes - m_position)
        fail(ErrorKind::OverLimit, "{} is over the limit of 256 MiB", m_what);

    const int64_t kept = std::ssize(m_ahead);
    const int64_t step = std::max(kept, std::clamp(m_position, 64 * KiB, 8 * MiB));
    const int64_t room = std::min(m_source->sizeBound(), limits::headerBytes) - m_position;
    Bytes buffer = Bytes::allocate(std::min(std::max(length, kept + step), room));
    std::ranges::copy(m_ahead, buffer.writable().begin());
    const int64_t size = kept + m_source->readSome(m_position + kept, buffer.writable().subspan(kept), m_job);
    if (size < length)
        fail(ErrorKind::Truncated, "the file is truncated: it ends at offset {}, inside {}",
             m_position + size, m_what);
    m_ahead = buffer.text().substr(0, size);
    m_buffers.push_back(std::move(buffer));
}

} // namespace tg
