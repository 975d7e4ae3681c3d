#include "core/io/codecs/block_streams.h"

#include "core/base/error.h"
#include "core/io/codecs/compressors.h"
#include "core/io/codecs/interleave.h"

#include <QtEndian>

namespace tg {
namespace {

using Decompress = decltype(ByteCodec::decode);

/// Hands out the parts of a stream in turn.
class BlockStream {
public:
    BlockStream(std::string_view codec, Bytes stored) : m_codec(codec), m_rest(std::move(stored)) {}

    Bytes take(int64_t size) {
        if (size > m_rest.size())
            fail(ErrorKind::Damaged, "it is damaged: its {} data is cut short", m_codec);
        return std::exchange(m_rest, m_rest.part(size, m_rest.size() - size)).part(0, size);
    }
    int64_t wholeSize() { return qFromBigEndian<qint64>(take(8).data()); }
    int64_t blockSize() { return qFromBigEndian<quint32>(take(4).data()); }
    Bytes block() { return take(blockSize()); }

private:
    std::string_view m_codec;
    Bytes m_rest;
};

/// Of the matrix whose rows are the word's bytes.
constexpr uint64_t transposedBits(uint64_t word) {
    const auto swapCorners = [&](int distance, uint64_t mask) {
        const uint64_t difference = (word ^ word >> distance) & mask;
        word ^= difference ^ difference << distance;
    };
    swapCorners(7, 0x00aa00aa00aa00aa);
    swapCorners(14, 0x0000cccc0000cccc);
    swapCorners(28, 0x00000000f0f0f0f0);
    return word;
}

/// `count` is a multiple of 8. `words` is scratch memory.
void unshuffleBits(const uint8_t* from, int64_t itemSize, int64_t count, std::vector<uint64_t>& words,
                   uint8_t* to) {
    words.resize(itemSize * count / 8);
    auto* planes = reinterpret_cast<uint8_t*>(words.data());
    for (int64_t plane = 0; plane < itemSize; ++plane)
        interleave(from + plane * count, 8, count / 8, planes + plane * count);
    for (uint64_t& word : words)
        word = qToLittleEndian(transposedBits(qFromLittleEndian(word)));
    interleave(planes, itemSize, count, to);
}

/// `decompress` is null if the blocks are only shuffled.
Bytes unshuffleBlocks(BlockStream& stream, Decompress decompress, int64_t itemSize, int64_t blockItems,
                      Bytes out) {
    if (itemSize <= 0 || blockItems % 8 != 0 || out.size() % itemSize != 0)
        fail(ErrorKind::Damaged, "it is damaged: its bitshuffle blocks do not fit its items");
    if (blockItems == 0)
        blockItems = std::max<int64_t>(128, 8 * KiB / itemSize / 8 * 8);
    std::vector<uint64_t> words;
    uint8_t* next = out.writable().data();
    for (int64_t left = out.size() / itemSize / 8 * 8; left > 0; left -= blockItems) {
        const int64_t count = std::min(left, blockItems);
        const int64_t size = count * itemSize;
        const Bytes bits =
            decompress ? decompress(stream.block(), ExpectedSize::exactly(size), {}) : stream.take(size);
        unshuffleBits(bits.data(), itemSize, count, words, next);
        next += size;
    }
    std::ranges::copy(stream.take(out.size() - (next - out.data())).text(), next);
    return out;
}

Bytes unshuffleCompressed(const Bytes& stored, ExpectedSize expected, int64_t itemSize, Decompress decompress,
                          int64_t bestRatio) {
    BlockStream stream("bitshuffle", stored);
    const Bytes out = roomFor("bitshuffle", stream.wholeSize(), expected, stored.size() * bestRatio);
    return unshuffleBlocks(stream, decompress, itemSize, stream.blockSize() / std::max<int64_t>(1, itemSize),
                           out);
}

} // namespace

Bytes decodeLz4Blocks(const Bytes& stored, ExpectedSize expected, const CodecSettings&) {
    BlockStream stream("LZ4", stored);
    Bytes out = roomFor("LZ4", stream.wholeSize(), expected, stored.size() * bestLz4Ratio);
    const int64_t blockSize = stream.blockSize();
    if (blockSize == 0 && out.size() > 0)
        fail(ErrorKind::Damaged, "it is damaged: its LZ4 blocks have no size");
    for (int64_t done = 0; done < out.size(); done += blockSize) {
        const int64_t size = std::min(blockSize, out.size() - done);
        Bytes block = stream.block();
        if (block.size() != size) {
            block = decodeLz4(block, ExpectedSize::exactly(size), {});
            if (size == out.size())
                return block;
        }
        std::ranges::copy(block.text(), out.writable().begin() + done);
    }
    return out;
}

Bytes decodeBitshuffle(const Bytes& stored, ExpectedSize, const CodecSettings& settings) {
    BlockStream stream("bitshuffle", stored);
    return unshuffleBlocks(stream, nullptr, settings.itemSize, settings.blockItems,
                           Bytes::allocate(stored.size()));
}

Bytes decodeBitshuffleLz4(const Bytes& stored, ExpectedSize expected, const CodecSettings& settings) {
    return unshuffleCompressed(stored, expected, settings.itemSize, decodeLz4, bestLz4Ratio);
}

Bytes decodeBitshuffleZstd(const Bytes& stored, ExpectedSize expected, const CodecSettings& settings) {
    return unshuffleCompressed(stored, expected, settings.itemSize, decodeZstd, bestZstdRatio);
}

} // namespace tg
