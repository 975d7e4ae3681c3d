// Valid streams that no compressor would write: the deepest codes, the longest and furthest matches.
#include "tests/support/inflate/streams.h"
#include "tests/support/jobs.h"

#include <gtest/gtest.h>

namespace tg::test {
namespace {

/// A canonical Huffman code (RFC 1951, 3.2.2) of a random shape.
struct OddCode {
    std::vector<int> lengths;
    std::vector<uint32_t> codes;
    std::vector<int> used;

    /// `wanted` and about `others` more symbols get a code. A lone symbol takes one bit.
    OddCode(int symbols, int wanted, int64_t others, Random& random) : lengths(symbols), codes(symbols) {
        lengths[wanted] = others == 0;
        used = {wanted};
        for (; others > 0; --others) {
            const int fresh = static_cast<int>(random.below(symbols));
            const int split = random.oneIn(2) ? used.back() : used[random.below(std::ssize(used))];
            if (fresh != wanted && lengths[fresh] == 0 && lengths[split] < 15) {
                lengths[fresh] = ++lengths[split];
                used.push_back(fresh);
            }
        }
        lengths[wanted] = std::max(1, lengths[wanted]);
        for (uint32_t length = 1, code = 0; length <= 15; ++length, code *= 2) {
            for (int symbol = 0; symbol < symbols; ++symbol) {
                if (lengths[symbol] == static_cast<int>(length))
                    codes[symbol] = code++;
            }
        }
    }
};

class OddWriter {
public:
    explicit OddWriter(uint64_t seed) : m_random(seed) {}

    std::string stream(int64_t bytes) {
        // A full window first, so that any distance is valid.
        put(0, 8);
        put(0x7fff8000, 32);
        m_stored += contentOf(Content::Noise, 32768, m_random);
        m_bits = 8 * std::ssize(m_stored);
        while (m_written < bytes)
            putDynamicBlock();
        put(0b011, 10); // A final, empty block of fixed codes.
        return m_stored;
    }

private:
    void put(uint64_t value, int width) {
        for (int i = 0; i < width; ++i, ++m_bits) {
            if (m_bits % 8 == 0)
                m_stored += '\0';
            m_stored.back() = static_cast<char>(m_stored.back() | (value >> i & 1) << m_bits % 8);
        }
    }

    void putCode(uint32_t code, int length) {
        while (length-- > 0)
            put(code >> length, 1);
    }

    void putDynamicBlock() {
        const OddCode literals(286, 256, m_random.below(900), m_random);
        const OddCode distances(30, 29, m_random.below(4) * 20, m_random);
        put(0b100 | 29 << 3 | 29 << 8 | 15 << 13, 17);
        for (int i = 0; i < 19; ++i) // Each length takes four bits, and there are no repeats.
            put(i < 3 ? 0 : 4, 3);
        for (const OddCode* code : {&literals, &distances}) {
            for (const int length : code->lengths)
                putCode(length, 4);
        }
        const auto extra = [&] { return m_random.oneIn(2) ? UINT64_MAX : m_random.bits(); };
        for (int64_t left = m_random.below(1500); left > 0; --left) {
            const int symbol = literals.used[m_random.below(std::ssize(literals.used))];
            if (symbol == 256)
                continue;
            putCode(literals.codes[symbol], literals.lengths[symbol]);
            m_written += symbol < 256 ? 1 : 50;
            if (symbol > 256) {
                put(extra(), symbol < 265 || symbol == 285 ? 0 : (symbol - 261) / 4);
                const int far = distances.used[m_random.below(std::ssize(distances.used))];
                putCode(distances.codes[far], distances.lengths[far]);
                put(extra(), std::max(0, far / 2 - 1));
            }
        }
        putCode(literals.codes[256], literals.lengths[256]);
    }

    Random m_random;
    std::string m_stored;
    int64_t m_bits = 0;
    int64_t m_written = 0;
};

TEST(InflateAhead, AgreesWithZlibOnTheOddestCodes) {
    for (uint64_t seed = 0; seed < 4; ++seed) {
        SCOPED_TRACE(seed);
        const std::string stored = OddWriter(seed).stream(400'000);
        const Inflated theirs = inflatedByZlib(stored, DeflateFrame::Raw);
        ASSERT_EQ(theirs.fault, "");
        const DeflateStream stream = streamOf(stored, DeflateFrame::Raw);
        for (const bool readsAhead : {false, true}) {
            TestJob job;
            flate::Checkpoints checkpoints;
            flate::InflateReader reader(stream, checkpoints, nullptr);
            if (readsAhead)
                reader.readAhead({.pieces = 4, .pieceBytes = 200 * KiB});
            EXPECT_EQ(differenceFromZlib(readThrough(reader, 77'777, job), theirs, 0), "");
            EXPECT_EQ(reader.adoptedBytes() > 100'000, readsAhead);
        }
    }
}

} // namespace
} // namespace tg::test
