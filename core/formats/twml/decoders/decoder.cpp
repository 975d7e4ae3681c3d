#include "core/formats/twml/decoders/decoder.h"

#include "core/text/text.h"
#include "core/work/job.h"

#include <bit>

namespace tg::twml {
namespace {

/// Shared features are repeated for each record, so a small batch could stand for endless work.
constexpr size_t mostSharedValues = size_t{1} << 28;

} // namespace

void Decoder::forEachRecord(const Run& run, Job& job, const Visitor& visit) {
    job.checkCancelled();
    for (const std::string_view frame : run.frames) {
        const int64_t offset = run.offsetOf(frame) - (isTfRecord(m_container) ? tfRecordHeadBytes : 0);
        try {
            decode(frame);
        } catch (const Error& error) {
            visit({.fault = &error}, offset);
            continue;
        }
        for (const Draft::Part part : m_draft.records) {
            visit({m_draft.type, valuesOf(part), m_draft.lengths, nullptr, m_draft.omission}, offset);
            m_draft.omission = nullptr;
        }
    }
}

void Decoder::decodeThrift(std::string_view frame) {
    const Extent extent = m_thrift.decode(frame, m_draft);
    if (extent.missing > 0)
        fail(ErrorKind::Truncated, "the record is truncated: it ends at least {} too soon",
             formatCount(extent.missing, "byte"));
    if (extent.length < std::ssize(frame))
        fail(ErrorKind::Damaged, "it ends after {} of its {}", extent.length,
             formatCount(std::ssize(frame), "byte"));
}

void Decoder::decodeTfRecord(std::string_view frame) {
    if (!hasRightChecksum(frame))
        fail(ErrorKind::Damaged, "its CRC-32C checksum does not match");
    if (m_container == Container::EventLog)
        return (m_event ? *m_event : m_event.emplace()).decode(frame, m_draft);
    // In Thrift the second byte is the top of a field's id, and in protobuf a length or value.
    const bool looksLikeThrift =
        frame.size() == 1 || (frame.size() > 3 && frame[1] == 0 && frame[0] != '\x12' &&
                              !(frame[0] == '\x0a' && frame[2] == '\x12'));
    if (!looksLikeThrift && (m_example ? *m_example : m_example.emplace()).decode(frame, m_draft))
        return;
    // By its checksum the record is as it was written, so what does not decode is of another kind.
    if (looksLikeThrift || beginsThriftRecord(frame)) {
        const auto outcome = attempt([&] { decodeThrift(frame); });
        if (outcome)
            return;
        if (outcome.error().kind() == ErrorKind::OverLimit && beginsThriftRecord(frame))
            throw outcome.error();
    }
    fail(ErrorKind::Unsupported, "it is neither a twml record nor a tf.train.Example");
}

void Decoder::decode(std::string_view frame) {
    if (isTfRecord(m_container))
        decodeTfRecord(frame);
    else
        decodeThrift(frame);
    if (m_draft.refusal)
        throw *m_draft.refusal;
    if ((m_draft.shared.end - m_draft.shared.begin) * m_draft.records.size() > mostSharedValues)
        fail(ErrorKind::OverLimit, "its records times its shared features are over the limit of 2^28");
}

std::span<const Value> Decoder::valuesOf(Draft::Part part) {
    const auto values = std::span(m_draft.values);
    const auto own = values.subspan(part.begin, part.end - part.begin);
    if (m_draft.shared.begin == m_draft.shared.end)
        return own.first(foldRepeats(own));
    m_withShared.assign(own.begin(), own.end());
    for (size_t i = m_draft.shared.begin; i < m_draft.shared.end; ++i)
        m_withShared.emplace_back(values[i]).isShared = true;
    return std::span(m_withShared).first(foldRepeats(m_withShared));
}

size_t Decoder::foldRepeats(std::span<Value> values) {
    static const Error repeated(ErrorKind::Damaged,
                                "its id is repeated in the record, so no one value is right");
    // Many writers sort them.
    const auto isNoHigher = [](const Value& a, const Value& b) { return b.key.id <= a.key.id; };
    if (std::adjacent_find(values.begin(), values.end(), isNoHigher) == values.end())
        return values.size();
    if (m_seen.size() < 4 * values.size())
        m_seen.resize(std::bit_ceil(4 * values.size()));
    ++m_round;
    const size_t mask = m_seen.size() - 1;
    uint32_t kept = 0;
    for (const Value& value : values) {
        size_t slot = (FeatureKeyHash()(value.key) * 0x9e3779b97f4a7c15 >> 32) & mask;
        while (m_seen[slot].round == m_round && values[m_seen[slot].value].key != value.key)
            slot = (slot + 1) & mask;
        if (m_seen[slot].round != m_round) {
            m_seen[slot] = {m_round, kept};
            if (&values[kept] != &value)
                values[kept] = value;
            ++kept;
        } else if (Value& first = values[m_seen[slot].value]; value.name) {
            first = value; // In protobuf's maps, the last entry with a key counts.
        } else if (first.isShared == value.isShared) {
            first.fault = &repeated; // A record's own value overrides a shared one, and is no repeat.
        }
    }
    return kept;
}

} // namespace tg::twml
