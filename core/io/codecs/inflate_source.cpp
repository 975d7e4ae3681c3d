#include "core/io/codecs/inflate_source.h"

#include "core/base/error.h"
#include "core/io/codecs/checkpoints.h"
#include "core/work/job.h"

#include <QtEndian>

namespace tg {
namespace {

class InflateSource final : public ByteSource {
public:
    explicit InflateSource(DeflateStream stream) : m_stream(std::move(stream)) {}

    int64_t size(Job& job) const override {
        if (m_stream.size)
            return *m_stream.size;
        verify(job);
        return m_verifiedSize;
    }

    int64_t sizeBound() const override {
        const int64_t verified = m_verifiedSize;
        return verified >= 0 ? verified : m_stream.size.value_or(inflatedBound(m_stream.storedBytes));
    }

    ReadHints hints() const override {
        return {.mergeGap = 64 * KiB, .sequential = true, .remote = m_stream.source->hints().remote};
    }

    void verify(Job& job) const override {
        if (m_verifiedSize < 0)
            readSome(INT64_MAX, {}, job);
    }

    int64_t readSome(int64_t offset, std::span<uint8_t> out, Job& job) const override {
        if (const std::scoped_lock lock(m_mutex); m_damage)
            throw *m_damage;
        try {
            return inflate(offset, out, job);
        } catch (const Error& error) {
            if (const std::scoped_lock lock(m_mutex); error.kind() == ErrorKind::Damaged)
                m_damage = error;
            throw;
        }
    }

    bool isOpenEnded() const override { return !m_stream.size && m_stream.hasMembers(); }

    /// A gzip file ends with the size of its last member, modulo 2^32.
    bool seemsToEndAt(int64_t end, Job& job) const override {
        if (m_stream.frame != DeflateFrame::Gzip)
            return false;
        std::array<uint8_t, 4> stated{};
        if (m_stream.storedBytes >= std::ssize(stated))
            m_stream.source->read(m_stream.offset + m_stream.storedBytes - std::ssize(stated), stated, job);
        return qFromLittleEndian<quint32>(stated.data()) == static_cast<uint32_t>(end);
    }

private:
    int64_t inflate(int64_t offset, std::span<uint8_t> out, Job& job) const {
        const auto start = m_checkpoints.before(offset);
        InflateCursor cursor = start ? InflateCursor(*start) : InflateCursor(m_stream);
        const auto advance = [&](std::span<uint8_t> into) {
            job.checkCancelled();
            constexpr int64_t spacing = Checkpoints::closestSpacing;
            const int64_t room = spacing - cursor.position() % spacing;
            const int64_t given = cursor.inflate(into.first(std::min(room, std::ssize(into))), job);
            if (given == room)
                m_checkpoints.offer(cursor);
            return given;
        };

        Bytes skipped = Bytes::allocate(std::min(offset - cursor.position(), 64 * KiB));
        while (cursor.position() < offset && !cursor.hasEnded())
            advance(skipped.writable().first(std::min(skipped.size(), offset - cursor.position())));
        int64_t done = 0;
        while (done < std::ssize(out) && !cursor.hasEnded())
            done += advance(out.subspan(done));

        if (cursor.hasEnded())
            m_verifiedSize = cursor.position();
        else if (cursor.position() > 16 * KiB)
            m_checkpoints.park(cursor);
        return done;
    }

    const DeflateStream m_stream;
    mutable Checkpoints m_checkpoints;
    mutable std::atomic<int64_t> m_verifiedSize{-1};
    mutable std::mutex m_mutex;
    mutable std::optional<Error> m_damage;
};

} // namespace

ByteSourcePtr inflatedSource(DeflateStream stream) {
    stream.source->require(stream.offset, stream.storedBytes, "the compressed data");
    if (stream.size && (*stream.size < 0 || *stream.size > inflatedBound(stream.storedBytes)))
        fail(ErrorKind::Damaged, "the {} compressed bytes at offset {} cannot hold the stated {} bytes",
             stream.storedBytes, stream.offset, *stream.size);
    return std::make_shared<InflateSource>(std::move(stream));
}

} // namespace tg
