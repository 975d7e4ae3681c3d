#pragma once

#include "core/io/bytes/byte_source.h"

#include <algorithm>
#include <array>
#include <bit>
#include <vector>

namespace tg {

/// Walks through a header whose length is not stated. It reads ahead in growing steps, since each read
/// may be a round trip, and refuses to pass the limit for one header.
class HeaderCursor {
public:
    /// `what` names the header in errors.
    HeaderCursor(ByteSourcePtr source, std::string what, Job& job)
        : m_source(std::move(source)), m_what(std::move(what)), m_job(job) {}

    int64_t position() const { return m_position; }

    /// The next `length` bytes, which stay valid while the cursor lives.
    std::string_view take(uint64_t length) {
        if (length > m_ahead.size())
            readAhead(length);
        const std::string_view taken = m_ahead.substr(0, length);
        m_ahead.remove_prefix(length);
        m_position += std::ssize(taken);
        return taken;
    }

    /// Up to a line feed, which is passed over.
    std::string_view line();

    template <typename T> T number(std::endian order = std::endian::little) {
        std::array<char, sizeof(T)> bytes{};
        take(sizeof(T)).copy(bytes.data(), sizeof(T));
        if (order != std::endian::native)
            std::ranges::reverse(bytes);
        return std::bit_cast<T>(bytes);
    }

private:
    void readAhead(uint64_t wanted);

    ByteSourcePtr m_source;
    std::string m_what;
    Job& m_job;
    int64_t m_position = 0;
    std::string_view m_ahead;
    std::vector<Bytes> m_buffers;
};

} // namespace tg
