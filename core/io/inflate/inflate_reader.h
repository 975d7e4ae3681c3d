#pragma once

#include "core/io/inflate/inflate_cursor.h"
#include "core/io/inflate/piece_queue.h"

namespace tg::flate {

/// How much one reader may decode ahead.
struct ReadAhead {
    int helpers = 0; ///< With none, the reader decodes every piece itself, the same way each time.
    int64_t pieces = 0;
    int64_t pieceBytes = 0;

    /// Nothing, if there is one thread or too little memory.
    static std::optional<ReadAhead> within(int64_t memory, int threads);
};

/// Reads forwards through a stream. It is for one thread at a time, and of no use once it has thrown.
class InflateReader {
public:
    /// As for InflateCursor.
    InflateReader(const DeflateStream& stream, Checkpoints& checkpoints, const Checkpoint* start);

    const InflateCursor& cursor() const { return m_cursor; }
    /// The least offset that it can still read.
    int64_t begin() const { return m_cursor.position() - std::ssize(m_recent); }
    /// How many bytes it and the readers before it will have inflated in a row, at `position`.
    int64_t runBytesAt(int64_t position) const { return position - m_runBegin; }
    /// How many bytes it has taken from pieces.
    int64_t adoptedBytes() const { return m_adoptedBytes; }

    /// From now on it has pieces decoded ahead: up to the end of a read, and as far again as it had come.
    void readAhead(const ReadAhead& settings);
    /// Fills `out`, unless the stream ends first, and says how many bytes it gave.
    int64_t read(int64_t offset, std::span<uint8_t> out, Job& job);

private:
    std::span<const uint8_t> nextBytes(int64_t most, Job& job);
    void queuePieces(int64_t wantedBytes, Job& job);
    std::optional<PiecePlan> planFrom(int64_t bit, int64_t storedBytes) const;
    int64_t usualPieceBytes() const;

    const DeflateStream& m_stream;
    Checkpoints& m_checkpoints;
    InflateCursor m_cursor;
    const int64_t m_runBegin;
    std::span<const uint8_t> m_recent; ///< They end at the cursor.

    ReadAhead m_ahead;
    std::unique_ptr<PieceQueue> m_queue;
    std::unique_ptr<Piece> m_adopted;
    int64_t m_adoptedBytes = 0;
    int64_t m_plannedBit = 0;
    /// Inflated bytes for each stored one, lately, and where that was last measured.
    double m_ratio = 0;
    int64_t m_measuredPosition = 0;
    int64_t m_measuredBit = 0;
};

} // namespace tg::flate
