#pragma once

#include "core/io/inflate/code_tables.h"
#include "core/io/inflate/input.h"

#include <optional>

namespace tg::flate {

/// How far back a match may reach.
constexpr int64_t windowBytes = 32768;

enum class Stage : uint8_t { MemberHeader, BlockHeader, Stored, Fixed, Dynamic, MemberTrailer, Ended };

/// A place in a stream. With the window before it, it is all that decoding on from there needs.
struct DecoderState {
    int64_t bit = 0;
    /// Where the header of the last dynamic block began, if there has been one.
    int64_t dynamicBit = -1;
    Stage stage = Stage::MemberHeader;
    bool isFinalBlock = false;
    /// What is left to copy of a stored block or a match.
    uint32_t pending = 0;
    uint32_t distance = 0;
    uint16_t literalCodes = 0;
    uint16_t distanceCodes = 0;
    std::array<uint8_t, 286 + 30> codeLengths{};

    /// Whether both are at the same symbol of the same block.
    bool isAt(const DecoderState& other) const {
        return bit == other.bit && dynamicBit == other.dynamicBit && stage == other.stage &&
               pending == other.pending;
    }
};

/// A symbol is a byte, or 16 bits where the window is unknown (see Piece).
template <typename Symbol> struct Output {
    const Symbol* history; ///< The first that a match may copy.
    Symbol* next;
    Symbol* end;
};

enum class Pause { OutputFull, NeedsInput, BlockBegun, MemberEnded, Invalid };

/// Decodes the blocks of RFC 1951 in memory. It accepts what zlib does, and has zlib's words for the rest.
/// Unlike a library's decoder, it can begin at any block without the window, and its state is small.
class BlockDecoder {
public:
    const DecoderState& state() const { return m_state; }
    void restore(const DecoderState& state);
    /// For whoever has read a member's header or trailer, up to `byte`.
    void moveTo(int64_t byte, Stage stage);

    /// `input` must hold the state's bit, or end there. What lies beyond `output.next` is overwritten.
    /// It gives OutputFull only once there is a further symbol to write.
    template <typename Symbol> Pause run(const Input& input, Output<Symbol>& output);
    /// Why the data is Invalid.
    const char* fault() const { return m_fault; }

    /// Begins a dynamic block at `bit`, if a valid header lies there. If not, the state is of no use.
    bool tryDynamicBlock(const Input& input, int64_t bit);

private:
    Pause readBlockHeader(const Input& input);
    Pause readDynamicHeader(const Input& input, bool isGuess);
    Pause readCodeLengths(const Input& input, const HeaderTable& table, int64_t& bit, bool isGuess);
    const char* buildTables();
    template <typename Symbol> std::optional<Pause> copyStored(const Input& input, Output<Symbol>& output);
    template <typename Symbol> std::optional<Pause> decodeSymbols(const Input& input, Output<Symbol>& output);
    Pause invalid(const Input& input, int64_t bit, const char* fault);

    DecoderState m_state;
    const char* m_fault = nullptr;
    bool m_hasTables = false;
    CodeTables m_tables;
};

} // namespace tg::flate
