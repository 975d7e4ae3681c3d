#include "core/io/bytes/block_source.h"

#include "core/array/shape.h"

#include <algorithm>
#include <cstring>
#include <numeric>
#include <utility>

namespace tg {
namespace {

class BlockSource final : public ByteSource {
public:
    BlockSource(ByteSourcePtr stored, int64_t offset, int64_t count, BlockCode code)
        : m_stored(std::move(stored)), m_offset(offset), m_size(checkedMultiply(count, code.plainBytes)),
          m_code(std::move(code)) {}

    int64_t size(Job&) const override { return m_size; }
    int64_t sizeBound() const override { return m_size; }
    void verify(Job& job) const override { m_stored->verify(job); }

    ReadHints hints() const override {
        ReadHints hints = m_stored->hints();
        // What lies in a gap is decoded too, so a gap is never free.
        if (std::exchange(hints.inMemory, false))
            hints.mergeGap = ReadHints().mergeGap;
        return hints;
    }

    int64_t readSome(int64_t offset, std::span<uint8_t> out, Job& job) const override {
        const int64_t length = std::min(m_size - offset, std::ssize(out));
        if (length <= 0)
            return 0;
        const int64_t first = offset / m_code.plainBytes;
        const int64_t count = divideUp(offset + length, m_code.plainBytes) - first;
        const Bytes stored =
            m_stored->fetch(m_offset + first * m_code.storedBytes, count * m_code.storedBytes, job);
        if (count * m_code.plainBytes == length && reinterpret_cast<uintptr_t>(out.data()) % 8 == 0) {
            m_code.decode(first, stored.data(), out.first(length), job);
        } else {
            Bytes plain = Bytes::allocate(count * m_code.plainBytes);
            m_code.decode(first, stored.data(), plain.writable(), job);
            std::copy_n(plain.data() + offset % m_code.plainBytes, length, out.data());
        }
        return length;
    }

private:
    ByteSourcePtr m_stored;
    int64_t m_offset;
    int64_t m_size;
    BlockCode m_code;
};

template <int Bits> BlockCode unpacking() {
    constexpr int storedBytes = std::lcm(Bits, 8) / 8;
    constexpr int values = storedBytes * 8 / Bits;
    return {storedBytes, values, [](int64_t, const uint8_t* stored, std::span<uint8_t> plain, Job&) {
                for (size_t at = 0; at < plain.size(); at += values, stored += storedBytes) {
                    uint32_t word = 0;
                    std::memcpy(&word, stored, storedBytes);
                    for (int i = 0; i < values; ++i)
                        plain[at + i] = (word >> i * Bits) % (1 << Bits);
                }
            }};
}

} // namespace

ByteSourcePtr blockSource(ByteSourcePtr stored, int64_t offset, int64_t count, BlockCode code) {
    stored->require(offset, checkedMultiply(count, code.storedBytes), "the data");
    return std::make_shared<BlockSource>(std::move(stored), offset, count, std::move(code));
}

BlockCode bitUnpacking(int bits) {
    return bits == 4 ? unpacking<4>() : unpacking<6>();
}

} // namespace tg
