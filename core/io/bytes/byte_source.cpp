#include "core/io/bytes/byte_source.h"

#include "core/array/shape.h"
#include "core/base/error.h"
#include "core/io/bytes/running_crc.h"
#include "core/text/text.h"
#include "core/work/job.h"

#include <algorithm>

namespace tg {
namespace {

int64_t available(int64_t size, int64_t offset, int64_t wanted) {
    return std::clamp<int64_t>(size - offset, 0, wanted);
}

class MemorySource final : public ByteSource {
public:
    explicit MemorySource(Bytes bytes) : m_bytes(std::move(bytes)) {}

    int64_t size(Job&) const override { return m_bytes.size(); }
    int64_t sizeBound() const override { return m_bytes.size(); }
    ReadHints hints() const override { return {.mergeGap = INT64_MAX, .inMemory = true}; }

    int64_t readSome(int64_t offset, std::span<uint8_t> out, Job&) const override {
        const int64_t length = available(m_bytes.size(), offset, std::ssize(out));
        if (length > 0)
            std::copy_n(m_bytes.data() + offset, length, out.data());
        return length;
    }

    Bytes fetch(int64_t offset, int64_t length, Job&) const override {
        require(offset, length, "the data");
        return m_bytes.part(offset, length);
    }

private:
    Bytes m_bytes;
};

class RangeSource final : public ByteSource {
public:
    RangeSource(ByteSourcePtr whole, int64_t offset, int64_t length, std::optional<uint32_t> crc32)
        : m_whole(std::move(whole)), m_offset(offset), m_length(length), m_crc32(crc32),
          m_running(crc32 ? std::make_unique<RunningCrc>() : nullptr) {}

    int64_t size(Job&) const override { return m_length; }
    int64_t sizeBound() const override { return m_length; }
    ReadHints hints() const override { return m_whole->hints(); }
    int64_t segmentEnd(int64_t offset) const override {
        return m_whole->segmentEnd(m_offset + offset) - m_offset;
    }

    int64_t readSome(int64_t offset, std::span<uint8_t> out, Job& job) const override {
        const int64_t length = available(m_length, offset, std::ssize(out));
        if (length > 0)
            m_whole->read(m_offset + offset, out.first(length), job);
        noteRead(offset, out.first(length));
        return length;
    }

    Bytes fetch(int64_t offset, int64_t length, Job& job) const override {
        require(offset, length, "the data");
        Bytes bytes = m_whole->fetch(m_offset + offset, length, job);
        noteRead(offset, {bytes.data(), static_cast<size_t>(length)});
        return bytes;
    }

    void verify(Job& job) const override {
        if (!m_crc32) {
            m_whole->verify(job);
            return;
        }
        if (m_verified)
            return;
        while (const auto gap = m_running->firstGap(0, m_length)) {
            job.checkCancelled();
            const Bytes part = m_whole->fetch(m_offset + gap->offset, std::min(MiB, gap->length), job);
            m_running->add(gap->offset, {part.data(), static_cast<size_t>(part.size())});
        }
        if (m_running->value() != *m_crc32)
            fail(ErrorKind::Damaged, "the data at offset {} is damaged: its CRC-32 checksum does not match",
                 m_offset);
        m_verified = true;
    }

private:
    /// Scattered small reads would only cut the rest into as many gaps.
    void noteRead(int64_t offset, std::span<const uint8_t> bytes) const {
        if (m_running && !m_verified && std::ssize(bytes) >= std::min(32 * KiB, m_length / 2) &&
            !hints().revocable)
            m_running->add(offset, bytes);
    }

    ByteSourcePtr m_whole;
    int64_t m_offset;
    int64_t m_length;
    std::optional<uint32_t> m_crc32;
    std::unique_ptr<RunningCrc> m_running; ///< Set if `m_crc32` is.
    mutable std::atomic<bool> m_verified{false};
};

} // namespace

Bytes ByteSource::fetch(int64_t offset, int64_t length, Job& job) const {
    require(offset, length, "the data");
    Bytes bytes = Bytes::allocate(length);
    read(offset, bytes.writable(), job);
    return bytes;
}

void ByteSource::read(int64_t offset, std::span<uint8_t> out, Job& job) const {
    if (readSome(offset, out, job) != std::ssize(out))
        fail(ErrorKind::Truncated,
             "the file is truncated: it ends at offset {}, but {} bytes are needed at offset {}", size(job),
             out.size(), offset);
}

std::string ByteSource::peek(int64_t offset, int64_t length, Job& job) const {
    std::string bytes(available(sizeBound(), offset, length), '\0');
    bytes.resize(readSome(offset, {reinterpret_cast<uint8_t*>(bytes.data()), bytes.size()}, job));
    return bytes;
}

void ByteSource::require(int64_t offset, int64_t length, std::string_view what) const {
    if (offset < 0 || length < 0)
        fail(ErrorKind::Damaged, "{} has a negative offset or length", what);
    if (length <= sizeBound() - offset)
        return;
    // A compressed stream's bound is far above its size, so quoting it would mislead.
    fail(ErrorKind::Truncated, "the file is truncated: {} needs {} bytes at offset {}, {}", what, length,
         offset,
         hints().sequential ? "more than the compressed data holds"
                            : fmt::format("but only {} remain", available(sizeBound(), offset, length)));
}

ByteSourcePtr memorySource(Bytes bytes) {
    return std::make_shared<MemorySource>(std::move(bytes));
}

ByteSourcePtr rangeOf(ByteSourcePtr whole, int64_t offset, int64_t length, std::optional<uint32_t> crc32) {
    whole->require(offset, length, "the data");
    return std::make_shared<RangeSource>(std::move(whole), offset, length, crc32);
}

} // namespace tg
