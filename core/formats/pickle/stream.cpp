#include "core/formats/pickle/stream.h"

#include "core/base/error.h"
#include "core/work/job.h"

namespace tg::pickle {

bool Stream::isAtEnd() {
    return m_ahead.empty() && m_file->peek(m_position, 1, m_job).empty();
}

std::string_view Stream::line() {
    while (m_ahead.find('\n') == m_ahead.npos)
        readAhead(m_ahead.size() + 1);
    const size_t length = m_ahead.find('\n');
    return take(length + 1).substr(0, length);
}

void Stream::skip(uint64_t length) {
    const auto bytes = static_cast<int64_t>(std::min<uint64_t>(length, INT64_MAX));
    m_file->require(m_position, bytes, "the pickle");
    m_position += bytes;
    m_skipped += bytes;
    if (length > m_ahead.size() + 16 * KiB)
        m_runStart = m_position;
    m_ahead.remove_prefix(std::min<uint64_t>(length, m_ahead.size()));
}

void Stream::readAhead(uint64_t wanted) {
    m_job.checkCancelled();
    const auto length = static_cast<int64_t>(std::min<uint64_t>(wanted, INT64_MAX));
    m_file->require(m_position, length, "the pickle");
    const int64_t allowed = limits::headerBytes - (m_position - m_skipped);
    if (length > allowed)
        fail(ErrorKind::OverLimit, "the pickle, less its arrays, is over the limit of 256 MiB");

    const int64_t kept = std::ssize(m_ahead);
    const int64_t least = m_runStart == 0 ? 64 * KiB : 8 * KiB;
    const int64_t step = std::max(kept, std::clamp(m_position - m_runStart, least, 8 * MiB));
    const int64_t room = std::min(m_file->sizeBound() - m_position, allowed);
    Bytes buffer = Bytes::allocate(std::min(std::max(length, kept + step), room));
    std::ranges::copy(m_ahead, buffer.writable().begin());
    const int64_t size = kept + m_file->readSome(m_position + kept, buffer.writable().subspan(kept), m_job);
    if (size < length)
        fail(ErrorKind::Truncated, "the file is truncated: it ends at offset {}, inside the pickle",
             m_file->size(m_job));
    m_ahead = buffer.text().substr(0, size);
    m_buffer = std::move(buffer);
}

} // namespace tg::pickle
