#pragma once

#include "core/io/inflate/input_queue.h"
#include "core/io/inflate/piece.h"

namespace tg::flate {

/// A position in a compressed stream, up to which all is known to be right. It alone reports damage, so an
/// error does not depend on what other threads have decoded ahead.
class InflateCursor {
public:
    /// Begins at `start`, or without one at the start of the stream. It offers `checkpoints` the places that
    /// it passes. They and `stream` must outlive it.
    InflateCursor(const DeflateStream& stream, Checkpoints& checkpoints, const Checkpoint* start);

    /// In inflated bytes.
    int64_t position() const { return m_progress.position; }
    const DecoderState& state() const { return m_decoder.state(); }
    bool hasPassedMembers() const { return m_progress.memberBytes < position(); }
    /// The stream is over, and its length and checksums were right.
    bool hasEnded() const { return state().stage == Stage::Ended; }
    std::shared_ptr<Checkpoint> checkpoint() const;

    /// Gives up to `most` further bytes, which are valid until the cursor next moves. It pauses after each
    /// header, so it may give none.
    std::span<const uint8_t> advance(int64_t most, Job& job);
    /// Goes up to the next byte, so that reading the last one checks the stream. A cut there is no error.
    void settle(Job& job);

    /// Gives a plan its inputs. It must lie ahead.
    std::unique_ptr<Piece> pieceFor(PiecePlan plan, Job& job);
    /// Passes over a finished piece that begins exactly here, unless there is something wrong with it.
    bool adopt(const Piece& piece);

private:
    Pause step(int64_t most, Job& job);
    uint8_t byteAt(int64_t offset, Job& job);
    void beginMember(Job& job);
    void endMember(Job& job);
    [[noreturn]] void failAsTooLong() const;
    [[noreturn]] void failTruncated() const;
    [[noreturn]] void failDamaged(int64_t end, std::string_view reason) const;

    const DeflateStream& m_stream;
    Checkpoints& m_checkpoints;
    const Framing m_framing;
    const int64_t m_mostBytes;
    InputQueue m_input;
    BlockDecoder m_decoder;
    Progress m_progress;
    Bytes m_buffer;
    uint8_t* m_next; ///< In the buffer, with the window before it.
};

} // namespace tg::flate
