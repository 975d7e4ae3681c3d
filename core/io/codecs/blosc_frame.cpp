#include "core/io/codecs/blosc_frame.h"

#include "core/base/error.h"
#include "core/io/codecs/compressors.h"
#include "core/io/codecs/interleave.h"

#include <QtEndian>
#include <blosc.h>

#include <mutex>

namespace tg {
namespace {

/// A header, the offset of each block, and the blocks. A block is one stream, or one for each byte of an
/// item, and each stream follows its length.
class BloscFrame {
public:
    static std::optional<BloscFrame> of(const Bytes& bytes, int64_t size) {
        if (bytes.size() < BLOSC_MIN_HEADER_LENGTH)
            return std::nullopt;
        const BloscFrame frame(bytes);
        return frame.size() == size && frame.isUsual() ? std::optional(frame) : std::nullopt;
    }

    int64_t size() const { return m_size; }
    int64_t blockSize() const { return m_blockSize; }
    /// How many runs of bytes a block's items have been shuffled into.
    int64_t planes() const { return (m_flags & BLOSC_DOSHUFFLE) != 0 ? m_itemSize : 1; }

    /// They are of one length, and still shuffled.
    std::vector<Bytes> streamsOf(int64_t block) const {
        // Frames from before the flag go by these sizes alone.
        constexpr int64_t mostStreams = 16, fewestSplitItems = 128;
        const int64_t length = std::min(m_blockSize, m_size - block * m_blockSize);
        const bool isSplit = (m_flags & unsplitFlag) == 0 && length == m_blockSize &&
                             m_itemSize <= mostStreams && length / m_itemSize >= fewestSplitItems;
        std::vector<Bytes> streams(isSplit ? m_itemSize : 1);
        const int64_t size = length / std::ssize(streams);
        const auto decode = m_flags >> 5 == BLOSC_LZ4_FORMAT ? decodeLz4 : decodeZstd;
        int64_t at = numberAt(BLOSC_MIN_HEADER_LENGTH + 4 * block);
        for (Bytes& stream : streams) {
            stream = partAt(at + 4, numberAt(at));
            at += 4 + stream.size();
            if (stream.size() == size) // What would not shrink is stored as it is.
                continue;
            const Result<Bytes> plain =
                attempt([&] { return decode(stream, ExpectedSize::exactly(size), {}); });
            stream = plain ? *plain : throw invalid();
        }
        return streams;
    }

private:
    static constexpr int unsplitFlag = 0x10;
    static constexpr int compressorFlags = 0xe0;

    explicit BloscFrame(Bytes bytes)
        : m_bytes(std::move(bytes)), m_flags(m_bytes.data()[2]), m_itemSize(m_bytes.data()[3]),
          m_size(numberAt(4)), m_blockSize(numberAt(8)) {}

    static Error invalid() { return {ErrorKind::Damaged, "it is damaged: its Blosc data is invalid"}; }

    bool isUsual() const {
        const bool hasKnownFlags = (m_flags & ~(BLOSC_DOSHUFFLE | unsplitFlag | compressorFlags)) == 0;
        const bool hasQuickShuffle = planes() != 16; // Only libblosc has vectors for that.
        return m_bytes.data()[0] == BLOSC_VERSION_FORMAT && m_bytes.data()[1] == 1 && hasKnownFlags &&
               (m_flags >> 5 == BLOSC_LZ4_FORMAT || m_flags >> 5 == BLOSC_ZSTD_FORMAT) && m_itemSize > 0 &&
               m_blockSize > 0 && m_blockSize <= m_size && m_blockSize % m_itemSize == 0 &&
               m_size % m_itemSize == 0 && hasQuickShuffle && numberAt(12) == m_bytes.size();
    }

    Bytes partAt(int64_t offset, int64_t length) const {
        if (offset < 0 || length < 0 || offset + length > m_bytes.size())
            throw invalid();
        return m_bytes.part(offset, length);
    }

    int64_t numberAt(int64_t offset) const { return qFromLittleEndian<qint32>(partAt(offset, 4).data()); }

    Bytes m_bytes;
    int m_flags;
    int64_t m_itemSize;
    int64_t m_size;
    int64_t m_blockSize;
};

class BloscSource final : public ByteSource {
public:
    explicit BloscSource(BloscFrame frame) : m_frame(std::move(frame)) {}

    int64_t size(Job&) const override { return m_frame.size(); }
    int64_t sizeBound() const override { return m_frame.size(); }
    ReadHints hints() const override { return {.mergeGap = 0, .sequential = true}; }

    int64_t readSome(int64_t offset, std::span<uint8_t> out, Job&) const override {
        const std::scoped_lock lock(m_mutex);
        const int64_t length = std::clamp<int64_t>(m_frame.size() - offset, 0, std::ssize(out));
        const int64_t planes = m_frame.planes();
        for (int64_t i = 0; i < length; ++i) {
            const auto [block, at] = std::div(offset + i, m_frame.blockSize());
            if (block != m_block)
                m_streams = m_frame.streamsOf(block);
            m_block = block;
            const int64_t streamSize = m_streams.front().size();
            const int64_t shuffled =
                at % planes * (streamSize * std::ssize(m_streams) / planes) + at / planes;
            out[i] = m_streams[shuffled / streamSize].data()[shuffled % streamSize];
        }
        return length;
    }

private:
    BloscFrame m_frame;
    mutable std::mutex m_mutex;
    mutable int64_t m_block = -1;
    mutable std::vector<Bytes> m_streams; ///< Of that block.
};

} // namespace

bool decodeUsualBlosc(const Bytes& frame, std::span<uint8_t> out) {
    const std::optional<BloscFrame> usual = BloscFrame::of(frame, std::ssize(out));
    for (int64_t done = 0; usual && done < usual->size(); done += usual->blockSize()) {
        const std::vector<Bytes> streams = usual->streamsOf(done / usual->blockSize());
        const int64_t size = streams.front().size();
        std::vector<const uint8_t*> planes;
        for (uint8_t* to = out.data() + done; const Bytes& stream : streams) {
            if (usual->planes() == 1)
                to = std::copy_n(stream.data(), size, to);
            planes.push_back(stream.data());
        }
        if (streams.size() > 1 && usual->planes() > 1)
            interleave(planes, size, out.data() + done);
        else if (usual->planes() > 1)
            interleave(planes.front(), usual->planes(), size / usual->planes(), out.data() + done);
    }
    return usual.has_value();
}

ByteSourcePtr bloscSource(const Bytes& frame, int64_t size) {
    const std::optional<BloscFrame> usual = BloscFrame::of(frame, size);
    return usual ? std::make_shared<const BloscSource>(*usual) : nullptr;
}

} // namespace tg
