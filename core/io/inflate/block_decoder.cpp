#include "core/io/inflate/block_decoder.h"

#include "core/io/inflate/fast_symbols.h"

#include <algorithm>

namespace tg::flate {

void BlockDecoder::restore(const DecoderState& state) {
    m_state = state;
    m_hasTables = false;
}

void BlockDecoder::moveTo(int64_t byte, Stage stage) {
    m_state.bit = 8 * byte;
    m_state.stage = stage;
}

template <typename Symbol> Pause BlockDecoder::run(const Input& input, Output<Symbol>& output) {
    if (m_state.stage == Stage::MemberTrailer)
        return Pause::MemberEnded;
    if (m_state.stage != Stage::BlockHeader) {
        if (const auto pause =
                m_state.stage == Stage::Stored ? copyStored(input, output) : decodeSymbols(input, output))
            return *pause;
        m_state.stage = m_state.isFinalBlock ? Stage::MemberTrailer : Stage::BlockHeader;
        if (m_state.isFinalBlock)
            return Pause::MemberEnded;
    }
    return readBlockHeader(input);
}

template Pause BlockDecoder::run(const Input&, Output<uint8_t>&);
template Pause BlockDecoder::run(const Input&, Output<uint16_t>&);

bool BlockDecoder::tryDynamicBlock(const Input& input, int64_t bit) {
    const uint64_t bits = input.peek(bit);
    m_state.bit = bit;
    m_state.pending = 0;
    m_state.isFinalBlock = bits & 1;
    return (bits >> 1 & 3) == 2 && readDynamicHeader(input, true) == Pause::BlockBegun;
}

/// The zeros that stand in for missing input prove nothing.
Pause BlockDecoder::invalid(const Input& input, int64_t bit, const char* fault) {
    if (!input.reaches(bit))
        return Pause::NeedsInput;
    m_state.bit = bit;
    m_fault = fault;
    return Pause::Invalid;
}

Pause BlockDecoder::readBlockHeader(const Input& input) {
    const uint64_t bits = input.peek(m_state.bit);
    int64_t bit = m_state.bit + 3;
    if (!input.reaches(bit))
        return Pause::NeedsInput;
    m_state.isFinalBlock = bits & 1;
    switch (bits >> 1 & 3) {
    case 0: {
        bit = (bit + 7) / 8 * 8;
        const uint64_t lengths = input.peek(bit);
        bit += 32;
        if (!input.reaches(bit) || ((lengths ^ lengths >> 16) & 0xffff) != 0xffff)
            return invalid(input, bit, "invalid stored block lengths");
        m_state.pending = lengths & 0xffff;
        m_state.stage = Stage::Stored;
        break;
    }
    case 1:
        m_state.stage = Stage::Fixed;
        break;
    case 2:
        return readDynamicHeader(input, false);
    default:
        return invalid(input, bit, "invalid block type");
    }
    m_state.bit = bit;
    return Pause::BlockBegun;
}

Pause BlockDecoder::readDynamicHeader(const Input& input, bool isGuess) {
    constexpr auto order = std::to_array({16, 17, 18, 0, 8, 7, 9, 6, 10, 5, 11, 4, 12, 3, 13, 2, 14, 1, 15});
    const uint64_t counts = input.peek(m_state.bit) >> 3;
    int64_t bit = m_state.bit + 17;
    m_state.literalCodes = 257 + (counts & 31);
    m_state.distanceCodes = 1 + (counts >> 5 & 31);
    if (m_state.literalCodes > 286 || m_state.distanceCodes > 30)
        return invalid(input, bit, "too many length or distance symbols");

    std::array<uint8_t, order.size()> lengths{};
    uint64_t bits = input.peek(bit);
    for (size_t i = 0; i < 4 + (counts >> 10 & 15); ++i, bits >>= 3, bit += 3)
        lengths[order[i]] = bits & 7;
    HeaderTable table;
    if (!build(table, lengths))
        return invalid(input, bit, "invalid code lengths set");
    if (const Pause pause = readCodeLengths(input, table, bit, isGuess); pause != Pause::BlockBegun)
        return pause;
    if (m_state.codeLengths[256] == 0)
        return invalid(input, bit, "invalid code -- missing end-of-block");
    if (const char* fault = buildTables())
        return invalid(input, bit, fault);
    m_state.dynamicBit = std::exchange(m_state.bit, bit);
    m_state.stage = Stage::Dynamic;
    return Pause::BlockBegun;
}

Pause BlockDecoder::readCodeLengths(const Input& input, const HeaderTable& table, int64_t& bit,
                                    bool isGuess) {
    const int total = m_state.literalCodes + m_state.distanceCodes;
    uint8_t* const lengths = m_state.codeLengths.data();
    // Chance bits soon give out more patterns than the two codes have, which ends a wrong guess early.
    int unused = 2 << longestCode;
    for (int done = 0; done < total;) {
        const uint64_t bits = input.peek(bit);
        const uint32_t found = table.root(bits);
        uint32_t length = found >> 16;
        int times = 1;
        bit += entry::width(found);
        if (length < 16) {
            lengths[done] = static_cast<uint8_t>(length);
        } else {
            const int extraBits = length == 18 ? 7 : static_cast<int>(length) - 14;
            times = (length == 18 ? 11 : 3) + (bits >> entry::width(found) & ((1 << extraBits) - 1));
            bit += extraBits;
            if (done + times > total || (length == 16 && done == 0))
                return invalid(input, bit, "invalid bit length repeat");
            length = length == 16 ? lengths[done - 1] : 0;
            std::fill_n(lengths + done, times, length);
        }
        done += times;
        unused -= length > 0 ? times << (longestCode - length) : 0;
        if (isGuess && unused < 0)
            return Pause::Invalid;
    }
    return input.reaches(bit) ? Pause::BlockBegun : Pause::NeedsInput;
}

const char* BlockDecoder::buildTables() {
    const std::span<const uint8_t> lengths = m_state.codeLengths;
    if (!build(m_tables.literals, lengths.first(m_state.literalCodes)))
        return "invalid literal/lengths set";
    if (!build(m_tables.distances, lengths.subspan(m_state.literalCodes, m_state.distanceCodes)))
        return "invalid distances set";
    m_hasTables = true;
    return nullptr;
}

/// Gives nothing at the end of the block.
template <typename Symbol>
std::optional<Pause> BlockDecoder::copyStored(const Input& input, Output<Symbol>& output) {
    const int64_t byte = m_state.bit / 8;
    const auto length = std::min<int64_t>({m_state.pending, input.end() - byte, output.end - output.next});
    output.next = std::copy_n(input.at(byte), length, output.next);
    m_state.bit += 8 * length;
    m_state.pending -= length;
    if (m_state.pending == 0)
        return std::nullopt;
    return output.next == output.end ? Pause::OutputFull : Pause::NeedsInput;
}

/// Gives nothing at the end of the block.
template <typename Symbol>
std::optional<Pause> BlockDecoder::decodeSymbols(const Input& input, Output<Symbol>& output) {
    if (m_state.stage == Stage::Dynamic && !m_hasTables)
        buildTables();
    const CodeTables& tables = m_state.stage == Stage::Dynamic ? m_tables : fixedTables();
    for (bool mayHurry = true;; mayHurry = false) {
        for (; m_state.pending > 0 && output.next < output.end; --m_state.pending, ++output.next)
            *output.next = *(output.next - m_state.distance);
        if (m_state.pending > 0)
            return Pause::OutputFull;
        if (mayHurry)
            m_state.bit = decodeFast(tables, input, m_state.bit, output);

        uint64_t bits = input.peek(m_state.bit);
        const uint32_t first = tables.literals.at(bits);
        int64_t bit = m_state.bit + entry::width(first);
        if (!input.reaches(bit))
            return Pause::NeedsInput;
        if (first & entry::endOfBlock) {
            m_state.bit = bit;
            return std::nullopt;
        }
        if (first & entry::special)
            return invalid(input, bit, "invalid literal/length code");
        if (output.next == output.end)
            return Pause::OutputFull;
        if (first & entry::literal) {
            *output.next++ = static_cast<Symbol>(first >> 16);
        } else {
            const uint32_t length = entry::value(first, bits);
            bits >>= entry::width(first);
            const uint32_t second = tables.distances.at(bits);
            bit += entry::width(second);
            if (!input.reaches(bit) || second & entry::special)
                return invalid(input, bit, "invalid distance code");
            m_state.distance = entry::value(second, bits);
            if (m_state.distance > output.next - output.history)
                return invalid(input, bit, "invalid distance too far back");
            m_state.pending = length;
        }
        m_state.bit = bit;
    }
}

} // namespace tg::flate
