#include "core/io/inflate/inflate_reader.h"

#include "core/base/error.h"

#include <algorithm>

namespace tg::flate {

std::optional<ReadAhead> ReadAhead::within(int64_t memory, int threads) {
    // Each piece takes its buffer, and less than as much again for its input.
    const int64_t wanted = 2 * threads + 2;
    const int64_t pieceBytes = std::clamp(memory / 2 / wanted, 512 * KiB, 4 * MiB);
    const int64_t pieces = std::min(wanted, memory / 2 / pieceBytes);
    if (threads < 2 || pieces < 2)
        return std::nullopt;
    return ReadAhead{threads - 1, pieces, pieceBytes};
}

InflateReader::InflateReader(const DeflateStream& stream, Checkpoints& checkpoints, const Checkpoint* start)
    : m_stream(stream), m_checkpoints(checkpoints), m_cursor(stream, checkpoints, start),
      m_runBegin(start ? start->position() - start->runBytes : 0) {}

void InflateReader::readAhead(const ReadAhead& settings) {
    m_ahead = settings;
    m_queue = std::make_unique<PieceQueue>(settings.helpers, settings.pieceBytes);
}

int64_t InflateReader::read(int64_t offset, std::span<uint8_t> out, Job& job) {
    const int64_t end = offset + std::min(std::ssize(out), INT64_MAX - offset);
    const int64_t horizon = end + std::min(runBytesAt(m_cursor.position()), INT64_MAX - end);
    while (true) {
        if (const int64_t from = std::max(offset, begin()), to = std::min(end, m_cursor.position());
            from < to)
            std::copy_n(m_recent.data() + (from - begin()), to - from, out.data() + (from - offset));
        if (m_cursor.position() >= end || m_cursor.hasEnded())
            break;
        if (m_queue)
            queuePieces(horizon - m_cursor.position(), job);
        m_recent = nextBytes(end - m_cursor.position(), job);
    }
    if (m_cursor.position() == end && !out.empty())
        m_cursor.settle(job);
    return std::clamp<int64_t>(m_cursor.position() - offset, 0, std::ssize(out));
}

/// A piece counts only if the cursor comes exactly to its start. The cursor decodes whatever lies between.
std::span<const uint8_t> InflateReader::nextBytes(int64_t most, Job& job) {
    if (m_adopted)
        m_queue->recycle(std::move(m_adopted));
    for (; m_queue && m_queue->size() > 0; m_queue->dropFront(job)) {
        const Piece& piece = m_queue->front();
        if (const CheckpointPtr& known = piece.plan().checkpoint) {
            if (const int64_t gap = known->position() - m_cursor.position(); gap > 0)
                return m_cursor.advance(std::min(most, gap), job);
            if (known->position() < m_cursor.position() || !m_queue->awaitStart(job))
                continue;
        } else {
            if (m_cursor.state().bit < piece.plan().fromBit)
                break;
            if (!m_queue->awaitStart(job) || piece.start().bit < m_cursor.state().bit)
                continue;
            if (!m_cursor.state().isAt(piece.start()))
                break;
        }
        m_adopted = m_queue->take(m_cursor.checkpoint()->window, job);
        if (!m_cursor.adopt(*m_adopted))
            break;
        m_adoptedBytes += std::ssize(m_adopted->bytes());
        return m_adopted->bytes();
    }
    return m_cursor.advance(most, job);
}

/// A piece's buffer has room for this even if it stays in 16-bit symbols, and turns out half as long again.
int64_t InflateReader::usualPieceBytes() const {
    return (m_ahead.pieceBytes - 2 * windowBytes) / 3;
}

void InflateReader::queuePieces(int64_t wantedBytes, Job& job) {
    const int64_t bit = m_cursor.state().bit;
    if (const int64_t since = m_cursor.position() - m_measuredPosition; since >= usualPieceBytes() / 8) {
        m_ratio =
            std::max(1.0, 8.0 * static_cast<double>(since) / static_cast<double>(bit - m_measuredBit + 1));
        m_measuredPosition = m_cursor.position();
        m_measuredBit = bit;
    }
    if (m_ratio == 0)
        return;
    const auto stored = [&](int64_t bytes) {
        return static_cast<int64_t>(static_cast<double>(bytes) / m_ratio);
    };
    const int64_t stride = stored(usualPieceBytes()) + 1;
    const int64_t mostInput = m_ahead.pieces * m_ahead.pieceBytes / 2;
    const int64_t lastBit =
        8 * std::min(m_stream.storedBytes, bit / 8 + stored(std::min(wantedBytes, 1024 * mostInput)));
    while (m_queue->size() < m_ahead.pieces) {
        // With nothing ahead, the reader has a stretch to itself while the first pieces are decoded.
        const int64_t fromBit = std::max(m_plannedBit, m_queue->size() > 0 ? bit : bit + 8 * stride);
        std::optional<PiecePlan> plan = fromBit < lastBit ? planFrom(fromBit, stride) : std::nullopt;
        if (!plan || plan->toBit - bit > 8 * mostInput)
            return;
        m_plannedBit = plan->toBit;
        // Input that cannot be read is an error only once the cursor needs it.
        Result<std::unique_ptr<Piece>> piece =
            attempt([&] { return m_cursor.pieceFor(std::move(*plan), job); });
        if (!piece) {
            m_plannedBit = INT64_MAX;
            return;
        }
        m_queue->add(std::move(*piece));
    }
}

std::optional<PiecePlan> InflateReader::planFrom(int64_t bit, int64_t storedBytes) const {
    const int64_t bits = 8 * storedBytes;
    if (const auto [first, last] = m_checkpoints.spanFrom(bit, usualPieceBytes());
        first && first->decoder.bit < std::min(bit + 3 * bits, last->decoder.bit) &&
        last->position() - first->position() <= m_ahead.pieceBytes - windowBytes)
        return PiecePlan{.fromBit = first->decoder.bit,
                         .toBit = last->decoder.bit,
                         .checkpoint = first,
                         .mostBytes = last->position() - first->position()};
    // Only dynamic blocks can be found. Long runs are copied faster than markers could be replaced.
    constexpr double mostRatio = 64;
    const DecoderState& state = m_cursor.state();
    if (state.dynamicBit < 0 || state.bit - state.dynamicBit > bits || m_ratio > mostRatio)
        return std::nullopt;
    return PiecePlan{.fromBit = bit,
                     .toBit = std::min(bit + bits, 8 * m_stream.storedBytes),
                     .seeksFinalBlocks = m_cursor.hasPassedMembers()};
}

} // namespace tg::flate
