#pragma once

#include "core/io/bytes/byte_source.h"

#include <algorithm>
#include <array>
#include <bit>

namespace tg {

/// The number that begins at `at`, which the caller has checked.
template <typename T> T numberAt(std::string_view bytes, size_t at, std::endian order) {
    std::array<char, sizeof(T)> raw{};
    bytes.copy(raw.data(), sizeof(T), at);
    if (order != std::endian::native)
        std::ranges::reverse(raw);
    return std::bit_cast<T>(raw);
}

/// Reads headers that are scattered among a file's values. It reads further ahead while they lie close
/// together, and little after a jump. It is for one thread.
class WindowReader {
public:
    WindowReader(ByteSourcePtr source, Job& job) : m_source(std::move(source)), m_job(job) {}

    const ByteSourcePtr& source() const { return m_source; }
    Job& job() const { return m_job; }

    /// Up to `length` bytes, which stay valid until the next call.
    std::string_view peek(int64_t offset, int64_t length);
    /// The same, but it throws Truncated, naming `what`, unless all are there.
    std::string_view read(int64_t offset, int64_t length, std::string_view what);

private:
    ByteSourcePtr m_source;
    Job& m_job;
    int64_t m_begin = 0;
    std::string m_window;
    int64_t m_ahead = 0;
};

} // namespace tg
