#include "core/io/inflate/inflate_cursor.h"

#include "core/base/error.h"
#include "core/work/job.h"

#include <algorithm>

namespace tg::flate {
namespace {

std::shared_ptr<Checkpoint> checkpointAt(const DecoderState& state, const Progress& progress,
                                         const uint8_t* next) {
    auto made = std::make_shared<Checkpoint>();
    made->decoder = state;
    made->progress = progress;
    made->window.assign(next, progress.memberBytes);
    return made;
}

} // namespace

InflateCursor::InflateCursor(const DeflateStream& stream, Checkpoints& checkpoints, const Checkpoint* start)
    : m_stream(stream), m_checkpoints(checkpoints), m_framing(stream),
      m_mostBytes(std::min(stream.size.value_or(INT64_MAX), stream.mostBytes)), m_input(stream),
      m_progress{.checksum = m_framing.emptyChecksum()}, m_buffer(Bytes::allocate(windowBytes + 64 * KiB)),
      m_next(m_buffer.writable().data() + windowBytes) {
    if (start) {
        m_decoder.restore(start->decoder);
        m_progress = start->progress;
        start->window.copyBefore(m_next);
    }
}

std::shared_ptr<Checkpoint> InflateCursor::checkpoint() const {
    return checkpointAt(state(), m_progress, m_next);
}

std::span<const uint8_t> InflateCursor::advance(int64_t most, Job& job) {
    const std::span<uint8_t> buffer = m_buffer.writable();
    if (m_next == buffer.data() + buffer.size())
        m_next = std::copy_n(m_next - windowBytes, windowBytes, buffer.data());
    const uint8_t* const begin = m_next;
    const int64_t toCheckpoint = Checkpoints::closestSpacing - position() % Checkpoints::closestSpacing;
    // One byte past a limit shows that it is passed.
    const int64_t allowed = std::min(m_mostBytes - position(), toCheckpoint - 1) + 1;
    step(std::min({most, allowed, buffer.data() + buffer.size() - m_next}), job);
    if (m_next - begin == toCheckpoint && !hasEnded() && m_checkpoints.lacks(position()))
        m_checkpoints.offer(checkpoint());
    return {begin, m_next};
}

void InflateCursor::settle(Job& job) {
    try {
        while (!hasEnded() && step(0, job) != Pause::OutputFull) {
        }
        if (!hasEnded() && m_stream.size == position())
            failAsTooLong();
    } catch (const Error& error) {
        if (error.kind() != ErrorKind::Truncated)
            throw;
    }
}

void InflateCursor::failAsTooLong() const {
    failDamaged((state().bit + 7) / 8,
                fmt::format("it inflates to more than the stated {} bytes", m_stream.size.value_or(0)));
}

/// What lies between members is a step of its own, so that a cut there loses none of the bytes before it.
Pause InflateCursor::step(int64_t most, Job& job) {
    job.checkCancelled();
    if (state().stage == Stage::MemberHeader || state().stage == Stage::MemberTrailer) {
        state().stage == Stage::MemberHeader ? beginMember(job) : endMember(job);
        return Pause::MemberEnded;
    }
    const Input& input = m_input.at(state().bit / 8, job);
    Output<uint8_t> output{m_next - std::min(m_progress.memberBytes, windowBytes), m_next, m_next + most};
    const Pause pause = m_decoder.run(input, output);
    const std::span<const uint8_t> fresh(m_next, output.next);
    m_next = output.next;
    m_progress.position += std::ssize(fresh);
    m_progress.memberBytes += std::ssize(fresh);
    m_progress.checksum = m_framing.extended(m_progress.checksum, fresh);

    const int64_t reached = (state().bit + 7) / 8;
    if (m_stream.size && position() > *m_stream.size)
        failAsTooLong();
    if (position() > m_stream.mostBytes)
        failDamaged(reached, "it inflates far past the size that its contents state");
    if (pause == Pause::Invalid)
        failDamaged(reached, m_decoder.fault());
    if (pause == Pause::NeedsInput && input.end() == m_stream.storedBytes && fresh.empty())
        failTruncated();
    return pause;
}

uint8_t InflateCursor::byteAt(int64_t offset, Job& job) {
    if (offset >= m_stream.storedBytes)
        failTruncated();
    return *m_input.at(offset, job).at(offset);
}

void InflateCursor::beginMember(Job& job) {
    int64_t offset = state().bit / 8;
    if (const char* fault = m_framing.readHeader([&] { return byteAt(offset++, job); }))
        failDamaged(offset, fault);
    m_decoder.moveTo(offset, Stage::BlockHeader);
}

void InflateCursor::endMember(Job& job) {
    int64_t offset = (state().bit + 7) / 8;
    const NextByte next = [&] { return byteAt(offset++, job); };
    if (const auto stated = m_framing.readChecksum(next); stated && *stated != m_progress.checksum)
        failDamaged(offset, "its checksum does not match");
    if (const auto stated = m_framing.readLength(next);
        stated && *stated != static_cast<uint32_t>(m_progress.memberBytes))
        failDamaged(offset, "incorrect length check");
    if (m_framing.hasMembers()) {
        // As in Python's gzip, zeros may lie between members as well as after them.
        while (offset < m_stream.storedBytes && byteAt(offset, job) == 0) {
            const Input& input = m_input.at(offset, job);
            const uint8_t* const zeros = input.at(offset);
            offset += std::find_if(zeros, input.at(input.end()), std::identity()) - zeros;
        }
        if (offset < m_stream.storedBytes && m_framing.beginsMember(byteAt(offset, job))) {
            m_progress = {.position = position(), .checksum = m_framing.emptyChecksum()};
            return m_decoder.moveTo(offset, Stage::MemberHeader);
        }
        // Anything else may be a further member whose start is damaged.
        const int64_t smallestMember = m_framing.isGzip() ? 20 : 8;
        if (m_stream.storedBytes - offset >= smallestMember)
            failDamaged(offset, fmt::format("what follows it is neither padding nor more {} data",
                                            m_framing.isGzip() ? "gzip" : "zlib"));
    }
    if (m_stream.size && position() != *m_stream.size)
        failDamaged(offset,
                    fmt::format("it inflates to {} bytes, not the stated {}", position(), *m_stream.size));
    if (m_stream.crc32 && m_progress.checksum != *m_stream.crc32)
        failDamaged(offset, "its CRC-32 checksum does not match");
    m_decoder.moveTo(offset, Stage::Ended);
}

std::unique_ptr<Piece> InflateCursor::pieceFor(PiecePlan plan, Job& job) {
    m_input.at(state().bit / 8, job);
    // A guess goes on to the end of its last block.
    const int64_t beyond = plan.checkpoint ? 0 : std::min((plan.toBit - plan.fromBit) / 8, 512 * KiB);
    plan.inputs = m_input.between(plan.fromBit / 8, plan.toBit / 8 + beyond + Input::overlap, job);
    return std::make_unique<Piece>(m_framing, std::move(plan));
}

bool InflateCursor::adopt(const Piece& piece) {
    const std::span<const uint8_t> bytes = piece.bytes();
    if (!piece.isValid() || std::ssize(bytes) > m_mostBytes - position())
        return false;
    // A checkpoint at this position may lie on the other side of the end of a member.
    Progress progress = piece.plan().checkpoint ? piece.plan().checkpoint->progress : m_progress;
    for (const Piece::Section& section : piece.sections()) {
        const int64_t length = position() + section.end - progress.position;
        progress = {progress.position + length, progress.memberBytes + length,
                    m_framing.joined(progress.checksum, section.checksum, length)};
        if (!section.state) {
            const auto memberBytes = static_cast<uint32_t>(progress.memberBytes);
            if (section.statedChecksum != progress.checksum ||
                section.statedLength.value_or(memberBytes) != memberBytes)
                return false;
            progress = {.position = progress.position, .checksum = m_framing.emptyChecksum()};
        } else if (m_checkpoints.lacks(progress.position)) {
            m_checkpoints.offer(checkpointAt(*section.state, progress, bytes.data() + section.end));
        }
    }
    m_progress = progress;
    m_decoder.restore(piece.end());
    m_next = m_buffer.writable().data() + windowBytes;
    const int64_t history = std::min(progress.memberBytes, windowBytes);
    std::copy_n(bytes.data() + bytes.size() - history, history, m_next - history);
    return true;
}

void InflateCursor::failTruncated() const {
    fail(ErrorKind::Truncated, "the compressed data is truncated: it ends at offset {}, in mid-stream",
         m_stream.offset + m_stream.storedBytes);
}

void InflateCursor::failDamaged(int64_t end, std::string_view reason) const {
    fail(ErrorKind::Damaged, "the compressed data between offsets {} and {} is damaged: {}", m_stream.offset,
         m_stream.offset + end, reason);
}

} // namespace tg::flate
