#include "core/io/bytes/segmented_source.h"

#include "core/array/array.h"
#include "core/io/codecs/inflate_source.h"
#include "core/work/runtime.h"

#include <algorithm>

namespace tg {
namespace {

constexpr int64_t largestWholeDecode = 16 * MiB;

class SegmentedSource final : public ByteSource {
public:
    SegmentedSource(ByteSourcePtr file, std::optional<DeflateFrame> frame,
                    const std::vector<Segment>& segments)
        : m_file(std::move(file)), m_frame(frame.value_or(DeflateFrame::Raw)) {
        m_hints.remote = m_file->hints().remote;
        for (size_t number = 0; number < segments.size(); ++number) {
            Piece piece{segments[number], number, m_size, nullptr};
            const Segment& segment = piece.stored;
            m_file->require(segment.offset, segment.storedBytes, fmt::format("chunk {}", number));
            if (frame ? segment.size > inflatedBound(segment.storedBytes)
                      : segment.size != segment.storedBytes)
                fail(ErrorKind::Damaged, "{}: its {} stored bytes cannot hold the stated {}", piece.place(),
                     segment.storedBytes, segment.size);
            if (!frame)
                piece.stream = rangeOf(m_file, segment.offset, segment.size);
            else if (std::max(segment.size, segment.storedBytes) > largestWholeDecode)
                piece.stream =
                    inflatedSource({m_file, segment.offset, segment.storedBytes, *frame, segment.size, {}});
            if (piece.stream)
                m_hints = piece.stream->hints();
            m_size = checkedAdd(m_size, segment.size);
            if (segment.size > 0)
                m_pieces.push_back(std::move(piece));
        }
    }

    int64_t size(Job&) const override { return m_size; }
    int64_t sizeBound() const override { return m_size; }
    ReadHints hints() const override { return m_hints; }
    int64_t segmentEnd(int64_t offset) const override { return pieceAt(offset).end(); }

    int64_t readSome(int64_t offset, std::span<uint8_t> out, Job& job) const override {
        int64_t done = 0;
        while (done < std::ssize(out) && offset + done < m_size) {
            const Piece& piece = pieceAt(offset + done);
            const int64_t skip = offset + done - piece.begin;
            const auto part = out.subspan(done, std::min(std::ssize(out) - done, piece.stored.size - skip));
            if (piece.stream)
                piece.stream->read(skip, part, job);
            else if (std::ssize(part) == piece.stored.size && mayBypassCache(keyOf(piece), job))
                job.runtime().cache().withMemory(piece.stored.storedBytes, job,
                                                 [&] { decode(piece, part, job); });
            else
                std::copy_n(cached(piece, job).data() + skip, part.size(), part.data());
            done += std::ssize(part);
        }
        return done;
    }

    Bytes fetch(int64_t offset, int64_t length, Job& job) const override {
        if (length > 0 && offset < m_size) {
            const Piece& piece = pieceAt(offset);
            if (!piece.stream && length <= piece.end() - offset) {
                // One read across nearly all of it, as for a column, is a stream's only one.
                const bool isOnlyVisit =
                    length > piece.stored.size / 8 * 7 && mayBypassCache(keyOf(piece), job);
                const Bytes whole =
                    isOnlyVisit ? ByteSource::fetch(piece.begin, piece.stored.size, job) : cached(piece, job);
                return whole.part(offset - piece.begin, length);
            }
        }
        return ByteSource::fetch(offset, length, job);
    }

    /// The other segments are checked whenever they are decoded.
    void verify(Job& job) const override {
        for (const Piece& piece : m_pieces) {
            if (piece.stream)
                piece.stream->verify(job);
        }
        m_file->verify(job);
    }

private:
    struct Piece {
        Segment stored;
        size_t number;
        int64_t begin;
        ByteSourcePtr stream; ///< Null if the segment is decoded whole.

        int64_t end() const { return begin + stored.size; }
        std::string place() const { return fmt::format("chunk {} at offset {}", number, stored.offset); }
    };

    const Piece& pieceAt(int64_t offset) const {
        return *std::prev(std::ranges::upper_bound(m_pieces, offset, {}, &Piece::begin));
    }

    ChunkKey keyOf(const Piece& piece) const { return {m_cacheOwner, piece.begin}; }

    void decode(const Piece& piece, std::span<uint8_t> out, Job& job) const {
        job.checkCancelled();
        const Bytes stored = m_file->fetch(piece.stored.offset, piece.stored.storedBytes, job);
        within(piece.place(), [&] { inflateWhole(m_frame, stored, out); });
    }

    Bytes cached(const Piece& piece, Job& job) const {
        const auto decodeToBlock = [&] {
            Block block = Block::allocate(DType::UInt8, {piece.stored.size});
            decode(piece, block.data.writable(), job);
            return block;
        };
        const int64_t memory = piece.stored.size + piece.stored.storedBytes;
        return job.runtime().cache().get(keyOf(piece), memory, job, decodeToBlock).data;
    }

    ByteSourcePtr m_file;
    DeflateFrame m_frame;
    std::vector<Piece> m_pieces;
    int64_t m_size = 0;
    ReadHints m_hints{.mergeGap = INT64_MAX, .largestRead = INT64_MAX, .segmented = true};
    CacheOwner m_cacheOwner;
};

} // namespace

ByteSourcePtr segmentedSource(ByteSourcePtr file, std::optional<DeflateFrame> frame,
                              const std::vector<Segment>& segments) {
    return std::make_shared<SegmentedSource>(std::move(file), frame, segments);
}

} // namespace tg
