#pragma once

#include "core/io/bytes/byte_source.h"

#include <algorithm>
#include <array>
#include <bit>

namespace tg::pickle {

/// Walks through a file of pickles. It reads ahead in growing steps, since each read may be a round trip.
/// What it takes counts towards the limit for one header, and what it skips does not.
class Stream {
public:
    Stream(ByteSourcePtr file, Job& job, int64_t start = 0)
        : m_file(std::move(file)), m_job(job), m_position(start), m_skipped(start), m_runStart(start) {}

    const ByteSourcePtr& file() const { return m_file; }
    int64_t position() const { return m_position; }
    bool isAtEnd();

    // What these three give is valid until the next call.
    std::string_view peek(uint64_t length) {
        if (length > m_ahead.size())
            readAhead(length);
        return m_ahead.substr(0, length);
    }
    std::string_view take(uint64_t length) {
        const std::string_view taken = peek(length);
        m_ahead.remove_prefix(length);
        m_position += std::ssize(taken);
        return taken;
    }
    /// Up to a line feed, which is passed over.
    std::string_view line();

    void skip(uint64_t length);

    template <typename T> T number(std::endian order = std::endian::little) {
        std::array<char, sizeof(T)> bytes{};
        take(sizeof(T)).copy(bytes.data(), sizeof(T));
        if (order != std::endian::native)
            std::ranges::reverse(bytes);
        return std::bit_cast<T>(bytes);
    }

private:
    void readAhead(uint64_t wanted);

    ByteSourcePtr m_file;
    Job& m_job;
    int64_t m_position;
    int64_t m_skipped;
    /// Where it last jumped to.
    int64_t m_runStart;
    Bytes m_buffer;
    std::string_view m_ahead;
};

} // namespace tg::pickle
