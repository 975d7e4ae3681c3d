#include "core/io/http/remote_file.h"

#include "core/array/array.h"
#include "core/work/chunk_cache.h"
#include "core/work/runtime.h"

#include <QScopeGuard>
#include <QScopedValueRollback>

namespace tg::http {
namespace {

/// A larger read comes from the slicer, which knows what it needs.
constexpr int64_t largestSmallRead = 256 * KiB;
/// A read is not split into shorter requests than this.
constexpr int64_t shortestPiece = 2 * MiB;
constexpr int64_t furthestAhead = 4 * MiB;
constexpr size_t mostSequentialRuns = 64;

class ReadAheadSource final : public ByteSource {
public:
    ReadAheadSource(ByteSourcePtr remote, int64_t blockBytes, const Bytes& head, Job& job)
        : m_remote(std::move(remote)), m_size(m_remote->sizeBound()), m_blockBytes(blockBytes),
          m_hints(m_remote->hints()) {
        m_hints.largestRead =
            std::min(m_hints.largestRead, std::max(shortestPiece, job.runtime().memoryBudget() / 64));
        if (const int64_t length = head.size() / blockBytes * blockBytes; length > 0) {
            keep(0, head.part(0, length), job);
            m_sequentialRuns[length] = length;
        }
    }

    int64_t size(Job&) const override { return m_size; }
    int64_t sizeBound() const override { return m_size; }
    ReadHints hints() const override { return m_hints; }

    int64_t readSome(int64_t offset, std::span<uint8_t> out, Job& job) const override {
        const int64_t length = std::clamp<int64_t>(m_size - offset, 0, std::ssize(out));
        const int64_t most = m_hints.largestRead;
        const auto readPiece = [&](int64_t piece) {
            const int64_t first = piece * most;
            fill(offset + first, out.subspan(first, std::min(most, length - first)),
                 length <= largestSmallRead, job);
        };
        job.forEach(divideUp(length, most), readPiece, Workload::Waiting);
        return length;
    }

    /// The tile of a stream is the very memory that the cache keeps.
    Bytes fetch(int64_t offset, int64_t length, Job& job) const override {
        if (length <= largestSmallRead || length > m_hints.largestRead)
            return ByteSource::fetch(offset, length, job);
        require(offset, length, "the data");
        const Run run = runAt({offset, offset + length}, false, job);
        const Bytes start = run.from(offset, length);
        // A small part would keep all of its run alive.
        if (start.size() == length && 2 * length >= run.bytes.size())
            return start;
        Bytes all = Bytes::allocate(length);
        std::copy_n(start.data(), start.size(), all.writable().data());
        fill(offset + start.size(), all.writable().subspan(start.size()), false, job);
        return all;
    }

private:
    struct Extent {
        int64_t first;
        int64_t end;
    };

    /// What one request has brought.
    struct Run {
        int64_t first;
        Bytes bytes;

        Bytes from(int64_t offset, int64_t most) const {
            return bytes.part(offset - first, std::min(most, first + bytes.size() - offset));
        }
    };

    struct CachedRun {
        int64_t end;
        ChunkKey key;
    };

    void fill(int64_t offset, std::span<uint8_t> out, bool isSmall, Job& job) const {
        const int64_t end = offset + std::ssize(out);
        for (int64_t at = offset; at < end;) {
            const Bytes part = runAt({at, end}, isSmall, job).from(at, end - at);
            std::copy_n(part.data(), part.size(), out.data() + (at - offset));
            at += part.size();
        }
    }

    /// It holds at least the first byte. If that takes a request, also what else is lacking of `wanted`.
    Run runAt(Extent wanted, bool isSmall, Job& job) const {
        // Sharing a few bytes with another request is not worth a round trip, unless few more are wanted.
        const auto isWorthWaitingFor = [&](const Extent& other) {
            const int64_t shared = std::min(wanted.end, other.end) - std::max(wanted.first, other.first);
            const bool isTiny = isSmall && wanted.end - wanted.first <= m_hints.mergeGap;
            return shared > m_hints.mergeGap || (isTiny && (other.end - other.first <= furthestAhead ||
                                                            job.priority() != Priority::OnScreen));
        };
        std::unique_lock lock(m_mutex);
        std::optional<std::pair<int64_t, CachedRun>> found;
        const auto isSettled = [&] {
            found = cachedAround(wanted.first, job);
            return found || std::ranges::none_of(m_inFlight, [&](const Extent& other) {
                       return other.first <= wanted.first && wanted.first < other.end &&
                              isWorthWaitingFor(other);
                   });
        };
        job.wait(m_arrived, lock, isSettled);
        if (found) {
            lock.unlock();
            const Extent extent{found->first, found->second.end};
            return {extent.first, cached(found->second.key, job, [&] { return request(extent, job); })};
        }

        Extent asked = wanted;
        const int64_t soFar = isSmall ? widen(asked, job) : 0;
        for (const Extent& other : m_inFlight) {
            if (other.first > wanted.first)
                asked.end = std::min(asked.end, isWorthWaitingFor(other) ? other.first
                                                                         : std::max(other.first, wanted.end));
        }
        asked.end = endOfLack({wanted.first, asked.end}, job);
        if (m_sequentialRuns.size() >= mostSequentialRuns)
            m_sequentialRuns.clear();
        if (isSmall)
            m_sequentialRuns[asked.end] = soFar + asked.end - asked.first;

        const auto flight = m_inFlight.insert(m_inFlight.end(), asked);
        lock.unlock();
        const auto wakeWaiters = qScopeGuard([&] {
            lock.lock();
            m_inFlight.erase(flight);
            m_arrived.notify_all();
        });
        const Bytes bytes = request(asked, job);
        keep(asked.first, bytes, job);
        return {asked.first, bytes};
    }

    /// To whole blocks, and further ahead by as much as the small reads that led here took, which it gives.
    int64_t widen(Extent& extent, Job& job) const {
        extent.first -= extent.first % m_blockBytes;
        const auto ended = m_sequentialRuns.extract(extent.first);
        const int64_t soFar = ended ? ended.mapped() : 0;
        const int64_t ahead = extent.first == 0
                                  ? blocksInFirstRequest * m_blockBytes
                                  : std::min({soFar, furthestAhead, job.runtime().memoryBudget() / 32});
        const int64_t end = std::max(extent.end, extent.first + ahead / m_blockBytes * m_blockBytes);
        extent.end = std::min(m_size, divideUp(end, m_blockBytes) * m_blockBytes);
        return soFar;
    }

    /// A few bytes that are here already cost less to fetch again than a second request does.
    int64_t endOfLack(Extent wanted, Job& job) const {
        Extent here{wanted.first, wanted.first};
        for (auto run = m_cached.upper_bound(wanted.first); run != m_cached.end() && run->first < wanted.end;
             ++run) {
            if (!job.runtime().cache().contains(run->second.key))
                continue;
            here = {run->first > here.end ? run->first : here.first, run->second.end};
            if (here.end - here.first > m_hints.mergeGap || here.end >= wanted.end)
                return here.first;
        }
        return wanted.end;
    }

    std::optional<std::pair<int64_t, CachedRun>> cachedAround(int64_t offset, Job& job) const {
        for (auto after = m_cached.upper_bound(offset); after != m_cached.begin();) {
            const auto run = std::prev(after);
            if (run->second.end <= offset)
                break;
            if (job.runtime().cache().contains(run->second.key))
                return *run;
            m_cached.erase(run);
        }
        return std::nullopt;
    }

    Bytes request(Extent extent, Job& job) const {
        return m_remote->fetch(extent.first, extent.end - extent.first, job);
    }

    void keep(int64_t first, const Bytes& bytes, Job& job) const {
        const CachedRun run{first + bytes.size(), {m_cacheOwner, m_runsMade++}};
        cached(run.key, job, [&] { return bytes; });
        const std::scoped_lock lock(m_mutex);
        if (const auto around = cachedAround(first, job); around && around->second.end >= run.end)
            return;
        for (auto inside = m_cached.lower_bound(first);
             inside != m_cached.end() && inside->second.end <= run.end;)
            inside = m_cached.erase(inside);
        m_cached[first] = run;
        if (m_cached.size() > 2 * m_cachedAfterSweep + 64) {
            std::erase_if(m_cached,
                          [&](const auto& one) { return !job.runtime().cache().contains(one.second.key); });
            m_cachedAfterSweep = m_cached.size();
        }
    }

    static Bytes cached(const ChunkKey& key, Job& job, const std::function<Bytes()>& otherwise) {
        // It must not wait for memory: whoever holds that may be waiting for these bytes.
        const QScopedValueRollback exempt(reservationsHeld, reservationsHeld + 1);
        const auto asBlock = [&] {
            const Bytes bytes = otherwise();
            return Block{.dtype = DType::UInt8, .shape = {bytes.size()}, .data = bytes};
        };
        return job.runtime().cache().get(key, 0, job, asBlock).data;
    }

    ByteSourcePtr m_remote;
    int64_t m_size;
    int64_t m_blockBytes;
    ReadHints m_hints;
    CacheOwner m_cacheOwner;
    mutable std::atomic<int64_t> m_runsMade{0};

    mutable std::mutex m_mutex;
    mutable std::condition_variable m_arrived;
    mutable std::list<Extent> m_inFlight;
    /// By their first byte. None lies inside another, so their ends rise too. The cache may have dropped any.
    mutable std::map<int64_t, CachedRun> m_cached;
    mutable size_t m_cachedAfterSweep = 0;
    /// How many bytes each run of sequential small reads has taken, by the offset that would come next.
    mutable std::map<int64_t, int64_t> m_sequentialRuns;
};

} // namespace

ByteSourcePtr withReadAhead(ByteSourcePtr remote, int64_t blockBytes, const Bytes& head, Job& job) {
    return std::make_shared<ReadAheadSource>(std::move(remote), blockBytes, head, job);
}

} // namespace tg::http
