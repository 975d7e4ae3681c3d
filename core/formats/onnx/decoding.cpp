#include "core/formats/onnx/decoding.h"

#include "core/array/shape.h"
#include "core/base/error.h"
#include "core/io/bytes/block_source.h"
#include "core/text/text.h"
#include "core/work/job.h"

#include <google/protobuf/io/coded_stream.h>

#include <cstring>
#include <mutex>

namespace tg::onnx {
namespace {

class VarintSource final : public ByteSource {
public:
    VarintSource(ByteSourcePtr stored, int64_t count, int bits)
        : m_stored(std::move(stored)), m_count(count), m_width(divideUp(bits, 8)),
          m_mask(UINT64_MAX >> (64 - bits)) {}

    int64_t size(Job&) const override { return sizeBound(); }
    int64_t sizeBound() const override { return m_count * m_width; }

    ReadHints hints() const override {
        const ReadHints stored = m_stored->hints();
        return {.mergeGap = valuesInRun * m_width, .sequential = stored.sequential, .remote = stored.remote};
    }

    void verify(Job& job) const override {
        m_stored->verify(job);
        startOf(divideUp(m_count, valuesInRun), job);
    }

    int64_t readSome(int64_t offset, std::span<uint8_t> out, Job& job) const override {
        const int64_t length = std::min(sizeBound() - offset, std::ssize(out));
        if (length <= 0)
            return 0;
        const int64_t firstRun = offset / m_width / valuesInRun;
        const int64_t endValue = divideUp(offset + length, m_width);
        const int64_t end = startOf(divideUp(endValue, valuesInRun), job);
        const int64_t begin = startOf(firstRun, job);
        if (end - begin > std::min<int64_t>(INT_MAX, (endValue + valuesInRun) * longestVarint))
            fail(ErrorKind::Damaged, "its values are not all varints");
        const Bytes stored = m_stored->fetch(begin, end - begin, job);
        google::protobuf::io::CodedInputStream in(stored.data(), static_cast<int>(stored.size()));
        const int64_t first = firstRun * valuesInRun;
        // Each value is written as eight bytes, and the next overwrites the spare ones.
        Bytes plain = Bytes::allocate((endValue - first) * m_width + 8);
        uint8_t* next = plain.writable().data();
        for (int64_t i = first; i < endValue; ++i, next += m_width) {
            uint64_t value = 0;
            if (!in.ReadVarint64(&value))
                fail(ErrorKind::Damaged, "its value {} is a malformed varint", i);
            value &= m_mask;
            std::memcpy(next, &value, sizeof value);
        }
        std::copy_n(plain.data() + offset - first * m_width, length, out.data());
        return length;
    }

private:
    static constexpr int64_t valuesInRun = 4096;
    static constexpr int64_t longestVarint = 10;

    /// Where a run of values begins. The one after the last begins at the end.
    int64_t startOf(int64_t run, Job& job) const {
        const int64_t size = m_stored->sizeBound();
        const bool isEnd = run * valuesInRun >= m_count;
        for (;; job.checkCancelled()) {
            const std::scoped_lock lock(m_mutex);
            if (m_scanned == size && (m_found != m_count || m_isInsideValue))
                fail(ErrorKind::Damaged, "it stores {}{}, but its shape needs {}",
                     formatCount(m_found, "number"), m_isInsideValue ? " and part of another" : "", m_count);
            if (isEnd ? m_scanned == size : run < std::ssize(m_starts))
                return isEnd ? size : m_starts[run];
            const Bytes part = m_stored->fetch(m_scanned, std::min(256 * KiB, size - m_scanned), job);
            for (const unsigned char byte : part.text()) {
                ++m_scanned;
                m_isInsideValue = byte >= 0x80;
                if (!m_isInsideValue && ++m_found % valuesInRun == 0)
                    m_starts.push_back(m_scanned);
            }
        }
    }

    ByteSourcePtr m_stored;
    int64_t m_count;
    int64_t m_width;
    uint64_t m_mask;
    mutable std::mutex m_mutex;
    mutable std::vector<int64_t> m_starts{0};
    mutable int64_t m_scanned = 0;
    mutable int64_t m_found = 0;
    mutable bool m_isInsideValue = false;
};

/// Four 6-bit values fill three bytes, but the last group has only the bytes that it needs.
class ZeroPaddedSource final : public ByteSource {
public:
    ZeroPaddedSource(ByteSourcePtr stored, int64_t size) : m_stored(std::move(stored)), m_size(size) {}

    int64_t size(Job&) const override { return m_size; }
    int64_t sizeBound() const override { return m_size; }
    ReadHints hints() const override { return m_stored->hints(); }
    void verify(Job& job) const override { m_stored->verify(job); }

    int64_t readSome(int64_t offset, std::span<uint8_t> out, Job& job) const override {
        out = out.first(std::clamp<int64_t>(m_size - offset, 0, std::ssize(out)));
        const int64_t stored = std::clamp<int64_t>(m_stored->sizeBound() - offset, 0, std::ssize(out));
        if (stored > 0)
            m_stored->read(offset, out.first(stored), job);
        std::ranges::fill(out.subspan(stored), 0);
        return std::ssize(out);
    }

private:
    ByteSourcePtr m_stored;
    int64_t m_size;
};

template <int Bits, typename Byte> BlockCode widening() {
    constexpr int values = 8 / Bits;
    return {1, values, [](int64_t, const uint8_t* stored, std::span<uint8_t> plain, Job&) {
                for (size_t at = 0; at < plain.size(); at += values, ++stored) {
                    for (int i = 0; i < values; ++i)
                        plain[at + i] = static_cast<Byte>(*stored << (8 - Bits - i * Bits)) >> (8 - Bits);
                }
            }};
}

} // namespace

ByteSourcePtr decodedVarints(ByteSourcePtr stored, int64_t count, int bits) {
    return std::make_shared<VarintSource>(std::move(stored), count, bits);
}

ByteSourcePtr unpackedBits(ByteSourcePtr stored, int64_t count, int bits, bool isSigned) {
    BlockCode code = bits == 2  ? (isSigned ? widening<2, int8_t>() : widening<2, uint8_t>())
                     : isSigned ? widening<4, int8_t>()
                                : bitUnpacking(bits);
    const int64_t groups = divideUp(count, code.plainBytes);
    if (const int64_t size = groups * code.storedBytes; size > stored->sizeBound())
        stored = std::make_shared<ZeroPaddedSource>(std::move(stored), size);
    return blockSource(std::move(stored), 0, groups, std::move(code));
}

} // namespace tg::onnx
