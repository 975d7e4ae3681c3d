#include "core/io/codecs/inflate_source.h"

#include "core/base/error.h"
#include "core/io/inflate/kept_readers.h"
#include "core/work/runtime.h"

#include <QScopeGuard>
#include <QtEndian>

namespace tg {
namespace {

class InflateSource final : public ByteSource {
public:
    explicit InflateSource(DeflateStream stream) : m_stream(std::move(stream)) {}
    ~InflateSource() override { flate::KeptReaders::instance().forget(m_stream); }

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
        flate::KeptReaders& kept = flate::KeptReaders::instance();
        const flate::CheckpointPtr start = m_checkpoints.before(offset);
        flate::ReaderPtr reader = kept.take(m_stream, offset, start ? start->position() : 0);
        bool isKept = reader != nullptr;
        bool isReusable = false;
        const auto giveBack = qScopeGuard([&] {
            if (isKept)
                kept.giveBack(reader, isReusable);
        });
        if (!reader) {
            reader = std::make_shared<flate::InflateReader>(m_stream, m_checkpoints, start.get());
            const auto ahead = readAheadFor(job);
            isKept = ahead && m_stream.storedBytes >= ahead->pieceBytes / 16 &&
                     reader->runBytesAt(offset) >= ahead->pieceBytes / 4 - std::ssize(out) &&
                     kept.admit(m_stream, reader);
            if (isKept)
                reader->readAhead(*ahead);
        }
        const int64_t done = reader->read(offset, out, job);

        const flate::InflateCursor& cursor = reader->cursor();
        isReusable = !cursor.hasEnded();
        if (cursor.hasEnded()) {
            m_verifiedSize = cursor.position();
        } else if (!isKept && cursor.position() > 16 * KiB) {
            const auto stop = cursor.checkpoint();
            stop->runBytes = reader->runBytesAt(cursor.position());
            m_checkpoints.park(stop);
        }
        return done;
    }

    /// Reading more than is asked costs too much over a network or inside another stream, and revocable
    /// bytes count only for the job that read them.
    std::optional<flate::ReadAhead> readAheadFor(Job& job) const {
        const ReadHints stored = m_stream.source->hints();
        if (stored.remote || stored.sequential || stored.revocable)
            return std::nullopt;
        // The tiles of a compressed stream are small, so their quarter of the budget is free.
        Runtime& runtime = job.runtime();
        return flate::ReadAhead::within(runtime.memoryBudget() / 4 / int64_t{flate::KeptReaders::most},
                                        runtime.decoders().threads());
    }

    const DeflateStream m_stream;
    mutable flate::Checkpoints m_checkpoints;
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
