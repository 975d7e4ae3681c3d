#include "core/io/inflate/piece.h"

#include "core/io/inflate/block_finder.h"

#include <algorithm>
#include <numeric>

namespace tg::flate {
namespace {

/// It stands for the first byte of a full window.
constexpr uint16_t firstMarker = 256;

/// The byte for each symbol.
class MarkerTable {
public:
    explicit MarkerTable(const Window& window) {
        std::iota(m_bytes.begin(), m_bytes.begin() + firstMarker, 0);
        window.copyBefore(m_bytes.data() + m_bytes.size());
    }

    /// Goes backwards, so that `to` may lie in the second half of the symbols' own memory.
    void replace(const uint16_t* from, int64_t count, uint8_t* to) const {
#pragma GCC unroll 8
        for (int64_t i = count - 1; i >= 0; --i)
            to[i] = m_bytes[from[i]];
    }

private:
    std::array<uint8_t, firstMarker + windowBytes> m_bytes{};
};

bool windowHasMarkers(const uint16_t* end) {
    constexpr int64_t atOnce = 256;
    for (const uint16_t* part = end - windowBytes; part < end; part += atOnce) {
        uint16_t all = 0;
        for (int64_t i = 0; i < atOnce; ++i)
            all |= part[i];
        if (all >= firstMarker)
            return true;
    }
    return false;
}

} // namespace

Piece::Piece(const Framing& framing, PiecePlan plan) : m_framing(framing), m_plan(std::move(plan)) {
    if (m_plan.checkpoint)
        beginAt(m_plan.checkpoint->decoder, m_plan.checkpoint->window);
}

void Piece::beginAt(const DecoderState& state, const Window& window) {
    m_start = state;
    m_window = window;
    m_hasTrueStart = true;
}

void Piece::decode(Bytes buffer, const std::function<bool()>& isStopped) {
    m_buffer = std::move(buffer);
    BlockDecoder decoder;
    bool isValid = false;
    if (m_hasTrueStart) {
        decoder.restore(m_start);
        m_first = m_buffer.writable().data() + windowBytes;
        m_window.copyBefore(m_first);
        m_memberBegin = -m_window.size;
        const int64_t capacity = std::min(m_plan.mostBytes, m_buffer.size() - windowBytes);
        isValid = run(decoder, m_first, capacity, isStopped) == Outcome::Ended;
    } else {
        // A false start is rare, unless the stream holds another in stored blocks.
        constexpr int mostGuesses = 4;
        int64_t bit = m_plan.fromBit;
        for (int i = 0; i < mostGuesses && !isValid && findStart(bit, decoder, isStopped); ++i) {
            isValid = decodeGuessed(decoder, isStopped);
            bit = m_start.dynamicBit + 1;
        }
    }
    endSection(decoder);
    m_plan.inputs.clear();
    m_isValid = isValid;
    if (isValid && m_hasTrueStart)
        finish();
}

const Input& Piece::inputAt(int64_t bit) const {
    return *std::prev(std::ranges::upper_bound(m_plan.inputs, bit / 8, {}, &Input::offset));
}

bool Piece::findStart(int64_t fromBit, BlockDecoder& decoder, const std::function<bool()>& isStopped) {
    for (int64_t bit = fromBit; bit < m_plan.toBit && !isStopped();) {
        const Input& input = inputAt(bit);
        const int64_t inputEnd = &input == &m_plan.inputs.back() ? m_plan.toBit : 8 * (&input + 1)->offset;
        const int64_t end = std::min({bit + 8 * (16 * KiB), inputEnd, m_plan.toBit});
        if (findDynamicBlock(input, bit, end, m_plan.seeksFinalBlocks, decoder)) {
            m_start = decoder.state();
            return true;
        }
        bit = end;
    }
    return false;
}

bool Piece::decodeGuessed(BlockDecoder& decoder, const std::function<bool()>& isStopped) {
    m_sections.clear();
    m_size = 0;
    m_memberBegin = -windowBytes;
    std::iota(symbols(), symbols() + windowBytes, firstMarker);
    const Outcome outcome =
        run(decoder, symbols() + windowBytes, m_buffer.size() / 2 - windowBytes, isStopped);
    m_wideCount = windowBytes + m_size;
    m_first = m_buffer.writable().data() + m_wideCount + windowBytes;
    if (outcome != Outcome::MarkersGone)
        return outcome == Outcome::Ended;
    // The last window turns into bytes now, for the matches that follow.
    m_wideCount -= windowBytes;
    MarkerTable(m_window).replace(symbols() + m_wideCount, windowBytes, m_first + m_size - windowBytes);
    return run(decoder, m_first, m_buffer.data() + m_buffer.size() - m_first, isStopped) == Outcome::Ended;
}

template <typename Symbol>
Piece::Outcome Piece::run(BlockDecoder& decoder, Symbol* first, int64_t capacity,
                          const std::function<bool()>& isStopped) {
    constexpr bool isWide = sizeof(Symbol) > 1;
    constexpr int64_t step = isWide ? windowBytes : Checkpoints::closestSpacing;
    for (int64_t limit = (m_size / step + 1) * step; !isStopped();) {
        const Input& input = inputAt(decoder.state().bit);
        Output<Symbol> output{first + m_memberBegin, first + m_size, first + std::min(limit, capacity)};
        const Pause pause = decoder.run(input, output);
        m_size = output.next - first;
        switch (pause) {
        case Pause::Invalid:
            return Outcome::Failed;
        case Pause::NeedsInput:
            if (&inputAt(decoder.state().bit) == &input)
                return Outcome::Ended;
            break;
        case Pause::BlockBegun:
            if (!m_plan.checkpoint && decoder.state().dynamicBit >= m_plan.toBit)
                return Outcome::Ended;
            break;
        case Pause::MemberEnded:
            if (!passToNextMember(decoder))
                return Outcome::Ended;
            break;
        case Pause::OutputFull:
            if (m_size == capacity)
                return Outcome::Ended;
            if (m_size % Checkpoints::closestSpacing == 0)
                endSection(decoder);
            if constexpr (isWide) {
                if (!windowHasMarkers(output.next))
                    return Outcome::MarkersGone;
            }
            limit += step;
        }
    }
    return Outcome::Failed;
}

/// Anything but a plain further member is left to the cursor.
bool Piece::passToNextMember(BlockDecoder& decoder) {
    constexpr size_t mostSections = 4096;
    if (!m_framing.hasMembers() || m_sections.size() >= mostSections)
        return false;
    const Input& input = inputAt(decoder.state().bit);
    int64_t byte = (decoder.state().bit + 7) / 8;
    const NextByte next = [&] { return static_cast<uint8_t>(input.peek(8 * byte++)); };
    Section section{.end = m_size};
    section.statedChecksum = m_framing.readChecksum(next);
    section.statedLength = m_framing.readLength(next);
    if (!m_framing.beginsMember(static_cast<uint8_t>(input.peek(8 * byte))) || m_framing.readHeader(next) ||
        byte > input.end())
        return false;
    m_sections.push_back(std::move(section));
    m_memberBegin = m_size;
    decoder.moveTo(byte, Stage::BlockHeader);
    return true;
}

void Piece::endSection(const BlockDecoder& decoder) {
    m_sections.push_back({.end = m_size, .state = std::make_unique<DecoderState>(decoder.state())});
}

void Piece::link(Window& window) {
    m_window = window;
    m_memberBegin = std::max(m_memberBegin, -window.size);
    if (m_wideCount <= m_size)
        return window.assign(m_first + m_size, m_size - m_memberBegin);
    MarkerTable(m_window).replace(symbols() + m_size, windowBytes, window.bytes.data());
    window.size = std::min(m_size - m_memberBegin, windowBytes);
}

void Piece::finish() {
    if (m_wideCount > 0) {
        // A match that reaches back beyond the start of the member has left a marker for no byte.
        const auto isTooFar = [least = firstMarker + windowBytes - m_window.size](uint16_t symbol) {
            return symbol >= firstMarker && symbol < least;
        };
        if (m_window.size < windowBytes &&
            std::any_of(symbols() + windowBytes, symbols() + m_wideCount, isTooFar))
            m_isValid = false;
        MarkerTable(m_window).replace(symbols(), m_wideCount, m_first - windowBytes);
    }
    int64_t begin = 0;
    for (Section& section : m_sections) {
        section.checksum =
            m_framing.extended(m_framing.emptyChecksum(), {m_first + begin, m_first + section.end});
        begin = section.end;
    }
}

} // namespace tg::flate
