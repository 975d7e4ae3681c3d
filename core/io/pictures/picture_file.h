#pragma once

#include "core/io/bytes/byte_source.h"

namespace tg::pictures {

/// A picture's file as a header parser sees it: in memory, or read a window at a time.
class File {
public:
    explicit File(Bytes bytes) : m_size(bytes.size()), m_window(std::move(bytes)) {}
    File(const ByteSource& source, Job& job) : m_source(&source), m_job(&job), m_size(source.size(job)) {}

    int64_t size() const { return m_size; }
    bool isInMemory() const { return m_window.size() == m_size; }

    /// These throw Truncated for a range that the file lacks.
    Bytes part(int64_t offset, int64_t length);
    uint32_t bigEndian(int64_t offset, int length);
    uint32_t littleEndian(int64_t offset, int length);
    /// False at the end of the file.
    bool holds(int64_t offset, std::string_view text);

private:
    const uint8_t* at(int64_t offset, int64_t length);

    const ByteSource* m_source = nullptr;
    Job* m_job = nullptr;
    int64_t m_size = 0;
    Bytes m_window;
    int64_t m_windowStart = 0;
};

[[noreturn]] void failCutShort();

} // namespace tg::pictures
