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
constexpr int64_t furthestAhead = 4 * MiB;
constexpr size_t mostSequentialRuns = 64;

class ReadAheadSource final : public ByteSource {
public:
    ReadAheadSource(ByteSourcePtr remote, int64_t blockBytes, const Bytes& head, Job& job)
        : m_remote(std::move(remote)), m_size(m_remote->sizeBound()), m_blockBytes(blockBytes) {
        const int64_t blocks = head.size() / blockBytes;
        keep(0, head.part(0, blocks * blockBytes), job);
        m_sequentialRuns[blocks] = blocks;
    }

    int64_t size(Job&) const override { return m_size; }
    int64_t sizeBound() const override { return m_size; }
    ReadHints hints() const override { return m_remote->hints(); }

    int64_t readSome(int64_t offset, std::span<uint8_t> out, Job& job) const override {
        const int64_t length = std::clamp<int64_t>(m_size - offset, 0, std::ssize(out));
        const int64_t most = hints().largestRead;
        const auto readPiece = [&](int64_t piece) {
            const int64_t end = offset + std::min(length, (piece + 1) * most);
            for (int64_t at = offset + piece * most; at < end;) {
                const Bytes run = blocksFrom(at / m_blockBytes, divideUp(end, m_blockBytes),
                                             length <= largestSmallRead, job);
                const int64_t skipped = at % m_blockBytes;
                const int64_t count = std::min(run.size() - skipped, end - at);
                std::copy_n(run.data() + skipped, count, out.data() + (at - offset));
                at += count;
            }
        };
        job.forEach(divideUp(length, most), readPiece, Workload::Waiting);
        return length;
    }

private:
    /// At least the block `first`. If that takes a request, also what else is lacking before `wantedEnd`.
    Bytes blocksFrom(int64_t first, int64_t wantedEnd, bool readsAhead, Job& job) const {
        std::unique_lock lock(m_mutex);
        job.wait(m_arrived, lock, [&] { return !m_inFlight.contains(first); });
        if (job.runtime().cache().contains({m_cacheOwner, first})) {
            lock.unlock();
            return cached(first, job, [&] { return request(first, first + 1, job); });
        }
        int64_t blocksSoFar = 0;
        if (const auto ended = m_sequentialRuns.extract(first); ended && readsAhead)
            blocksSoFar = ended.mapped();
        const int64_t mostAhead = std::min(furthestAhead, job.runtime().memoryBudget() / 32) / m_blockBytes;
        const int64_t end =
            endOfRun(first, std::max(wantedEnd, first + std::min(blocksSoFar, mostAhead)), job);
        if (m_sequentialRuns.size() >= mostSequentialRuns)
            m_sequentialRuns.clear();
        if (readsAhead)
            m_sequentialRuns[end] = blocksSoFar + end - first;

        for (int64_t block = first; block < end; ++block)
            m_inFlight.insert(block);
        lock.unlock();
        const auto wakeWaiters = qScopeGuard([&] {
            lock.lock();
            m_inFlight.erase(m_inFlight.lower_bound(first), m_inFlight.lower_bound(end));
            m_arrived.notify_all();
        });
        const Bytes run = request(first, end, job);
        keep(first, run, job);
        return run;
    }

    /// A few blocks that are here already cost less to fetch again than a second request does.
    int64_t endOfRun(int64_t first, int64_t limit, Job& job) const {
        limit = std::min(limit, divideUp(m_size, m_blockBytes));
        const int64_t gap = hints().mergeGap / m_blockBytes;
        int64_t end = first + 1;
        for (int64_t block = end; block < limit && block - end <= gap && !m_inFlight.contains(block);
             ++block) {
            if (!job.runtime().cache().contains({m_cacheOwner, block}))
                end = block + 1;
        }
        return end;
    }

    Bytes request(int64_t first, int64_t end, Job& job) const {
        const int64_t offset = first * m_blockBytes;
        return m_remote->fetch(offset, std::min(end * m_blockBytes, m_size) - offset, job);
    }

    void keep(int64_t first, const Bytes& run, Job& job) const {
        for (int64_t at = 0; at < run.size(); at += m_blockBytes) {
            // A copy, or one block would keep the whole run alive.
            const Bytes block = run.part(at, std::min(m_blockBytes, run.size() - at));
            cached(first + at / m_blockBytes, job, [&] { return Bytes::from(std::string(block.text())); });
        }
    }

    Bytes cached(int64_t number, Job& job, const std::function<Bytes()>& otherwise) const {
        // It must not wait for memory: whoever holds that may be waiting for this block.
        const QScopedValueRollback exempt(reservationsHeld, reservationsHeld + 1);
        const auto asBlock = [&] {
            const Bytes bytes = otherwise();
            return Block{.dtype = DType::UInt8, .shape = {bytes.size()}, .data = bytes};
        };
        return job.runtime().cache().get({m_cacheOwner, number}, 0, job, asBlock).data;
    }

    ByteSourcePtr m_remote;
    int64_t m_size;
    int64_t m_blockBytes;
    uint64_t m_cacheOwner = newCacheOwner();

    mutable std::mutex m_mutex;
    mutable std::condition_variable m_arrived;
    mutable std::set<int64_t> m_inFlight;
    /// How many blocks each run of sequential small reads has taken, by the block that would come next.
    mutable std::map<int64_t, int64_t> m_sequentialRuns;
};

} // namespace

ByteSourcePtr withReadAhead(ByteSourcePtr remote, int64_t blockBytes, const Bytes& head, Job& job) {
    return std::make_shared<ReadAheadSource>(std::move(remote), blockBytes, head, job);
}

} // namespace tg::http
