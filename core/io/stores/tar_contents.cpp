#include "core/io/stores/tar_contents.h"

#include "core/array/array.h"
#include "core/io/inflate/checkpoints.h"

#include <algorithm>
#include <list>
#include <mutex>

namespace tg {
namespace {

/// The last few pieces that were decoded, of all tars together, since thousands may be open.
class RecentPieces {
public:
    using Key = std::pair<uint64_t, int64_t>;

    std::optional<Bytes> find(Key key) {
        const std::scoped_lock lock(m_mutex);
        const auto found = std::ranges::find(m_pieces, key, &std::pair<Key, Bytes>::first);
        if (found == m_pieces.end())
            return std::nullopt;
        m_pieces.splice(m_pieces.begin(), m_pieces, found);
        return found->second;
    }

    void add(Key key, Bytes piece) {
        constexpr size_t most = 32;
        const std::scoped_lock lock(m_mutex);
        m_pieces.emplace_front(key, std::move(piece));
        m_pieces.resize(std::min(m_pieces.size(), most));
    }

private:
    std::mutex m_mutex;
    std::list<std::pair<Key, Bytes>> m_pieces;
};

class TarContents final : public ByteSource {
public:
    explicit TarContents(ByteSourcePtr file) : m_file(std::move(file)), m_hints(m_file->hints()) {}

    int64_t size(Job& job) const override { return m_file->size(job); }
    int64_t sizeBound() const override { return m_file->sizeBound(); }
    ReadHints hints() const override { return m_hints; }
    int64_t segmentEnd(int64_t offset) const override { return m_file->segmentEnd(offset); }

    Bytes fetch(int64_t offset, int64_t length, Job& job) const override {
        return m_hints.sequential ? ByteSource::fetch(offset, length, job)
                                  : m_file->fetch(offset, length, job);
    }

    int64_t readSome(int64_t offset, std::span<uint8_t> out, Job& job) const override {
        if (!m_hints.sequential || std::ssize(out) >= pieceBytes)
            return m_file->readSome(offset, out, job);
        int64_t done = 0;
        while (done < std::ssize(out)) {
            const auto [number, skipped] = std::div(offset + done, pieceBytes);
            const Bytes piece = pieceAt(number, job);
            if (piece.size() <= skipped)
                return done + m_file->readSome(offset + done, out.subspan(done), job);
            const int64_t taken = std::min(piece.size() - skipped, std::ssize(out) - done);
            std::copy_n(piece.data() + skipped, taken, out.begin() + done);
            done += taken;
        }
        return done;
    }

    void verify(Job& job) const override {
        if (m_isCut)
            return;
        const Result<Done> verified = attempt([&] { m_file->verify(job); });
        if (!verified && verified.error().kind() != ErrorKind::Truncated)
            throw verified.error();
        if (!verified)
            m_isCut = true;
    }

private:
    static constexpr int64_t pieceBytes = flate::Checkpoints::closestSpacing;

    /// Empty where the stream is cut.
    Bytes pieceAt(int64_t number, Job& job) const {
        static RecentPieces recent;
        if (std::optional<Bytes> known = recent.find({m_owner, number}))
            return std::move(*known);
        Bytes piece = Bytes::allocate(pieceBytes);
        const Result<int64_t> given =
            attempt([&] { return m_file->readSome(number * pieceBytes, piece.writable(), job); });
        if (!given && given.error().kind() != ErrorKind::Truncated)
            throw given.error();
        piece = piece.part(0, given ? *given : 0);
        recent.add({m_owner, number}, piece);
        return piece;
    }

    ByteSourcePtr m_file;
    ReadHints m_hints;
    uint64_t m_owner = newSerial();
    mutable std::atomic<bool> m_isCut{false};
};

} // namespace

ByteSourcePtr tarContents(ByteSourcePtr file) {
    return std::make_shared<TarContents>(std::move(file));
}

} // namespace tg
