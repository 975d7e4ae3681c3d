#pragma once

#include "core/io/inflate/checkpoints.h"
#include "core/io/inflate/framing.h"

namespace tg::flate {

/// Where a piece begins and ends, and the compressed bytes from there to somewhat beyond.
struct PiecePlan {
    /// Without a checkpoint, it goes from the first dynamic block at `fromBit` to the first at `toBit`.
    int64_t fromBit = 0;
    int64_t toBit = 0;
    bool seeksFinalBlocks = false;
    /// With one, it goes up to a later one, `mostBytes` on.
    CheckpointPtr checkpoint;
    int64_t mostBytes = INT64_MAX;
    std::vector<Input> inputs;
};

/// A part of a stream that is decoded before the stream has been read up to it, without a job or any
/// reading. It may end early, and it reports no errors: a cursor that cannot adopt it decodes the part
/// itself.
///
/// From a guessed start the window is unknown, so it decodes to 16-bit symbols, in which a marker stands for
/// each byte of that window. Once a whole window is free of markers it goes on in bytes. This is the method
/// of pugz (Kerbiriou and Chikhi, 2019) and rapidgzip (Knespel and Brunst, 2023).
class Piece {
public:
    /// The bytes since the last section, up to a place for a checkpoint or to the end of a member.
    struct Section {
        int64_t end = 0;
        uint32_t checksum = 0;
        std::unique_ptr<DecoderState> state; ///< Null at the end of a member, and never in the last section.
        std::optional<uint32_t> statedChecksum;
        std::optional<uint32_t> statedLength;
    };

    Piece(const Framing& framing, PiecePlan plan);

    const PiecePlan& plan() const { return m_plan; }
    /// Saves the guess and the markers, if a true place within the plan is known by now.
    void beginAt(const DecoderState& state, const Window& window);
    bool hasTrueStart() const { return m_hasTrueStart; }

    /// The first step. It fills at most `buffer`, which must be larger than two windows.
    void decode(Bytes buffer, const std::function<bool()>& isStopped);
    bool isValid() const { return m_isValid; }
    const DecoderState& start() const { return m_start; }
    const DecoderState& end() const { return *m_sections.back().state; }

    /// The second step, which is quick, once the start has proved true. It is given the
    /// window before the piece, and turns it into the one after.
    void link(Window& window);

    /// The last step: replaces the markers, and computes the checksums. It may find the piece invalid.
    /// From a true start, `decode` has done this already.
    void finish();
    /// The window lies before these.
    std::span<const uint8_t> bytes() const { return {m_first, static_cast<size_t>(m_size)}; }
    const std::vector<Section>& sections() const { return m_sections; }

    /// Gives the buffer back, for another piece.
    Bytes release() { return std::move(m_buffer); }

private:
    enum class Outcome { Failed, Ended, MarkersGone };

    const Input& inputAt(int64_t bit) const;
    bool findStart(int64_t fromBit, BlockDecoder& decoder, const std::function<bool()>& isStopped);
    bool decodeGuessed(BlockDecoder& decoder, const std::function<bool()>& isStopped);
    template <typename Symbol>
    Outcome run(BlockDecoder& decoder, Symbol* first, int64_t capacity,
                const std::function<bool()>& isStopped);
    bool passToNextMember(BlockDecoder& decoder);
    void endSection(const BlockDecoder& decoder);
    uint16_t* symbols() { return reinterpret_cast<uint16_t*>(m_buffer.writable().data()); }

    const Framing m_framing;
    PiecePlan m_plan;
    DecoderState m_start;
    bool m_hasTrueStart = false;
    bool m_isValid = false;
    std::vector<Section> m_sections;

    /// It begins with `m_wideCount` symbols, of which the first are the markers in order. Their bytes will
    /// lie in the second half of the same space, where the rest follow.
    Bytes m_buffer;
    int64_t m_wideCount = 0;
    uint8_t* m_first = nullptr;
    int64_t m_size = 0;
    /// Where the last member begins, counted from `m_first`. Before the piece, only the window counts.
    int64_t m_memberBegin = 0;
    Window m_window;
};

} // namespace tg::flate
