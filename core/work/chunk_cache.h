#pragma once

#include "core/array/block.h"
#include "core/array/cache_owner.h"
#include "core/work/job.h"

#include <list>
#include <map>
#include <set>

namespace tg {

struct ChunkKey {
    ChunkKey() = default;
    ChunkKey(const CacheOwner& of, int64_t chunk)
        : owner(of.serial()), number(chunk), lifetime(of.lifetime()) {}
    bool operator<(const ChunkKey& other) const {
        return std::pair(owner, number) < std::pair(other.owner, other.number);
    }

    uint64_t owner = 0;
    int64_t number = 0;
    std::weak_ptr<const void> lifetime; ///< The owner's.
};

/// How many reservations of the cache's memory enclose the work on this thread. Such work never waits for
/// memory, as it would be waiting for itself. Job::forEach passes the count on to its tasks.
inline thread_local int reservationsHeld = 0;

/// A cache of decoded chunks, which drops the least recently used first. Decodes in flight count against
/// its capacity.
class ChunkCache {
public:
    explicit ChunkCache(int64_t capacity) : m_capacity(capacity) {}

    /// The cached chunk, or else what `decode` makes of it with `bytes` of memory. Workers that
    /// want the same chunk share one decode.
    Block get(const ChunkKey& key, int64_t bytes, const Job& job, const std::function<Block()>& decode);
    bool contains(const ChunkKey& key) const;
    /// Drops the chunks whose owners have gone. It looks at every chunk.
    void dropOrphans();

    /// Runs `work` once `bytes` are free. Work larger than the capacity runs when no other does.
    void withMemory(int64_t bytes, const Job& job, const std::function<void()>& work);

    int64_t usedBytes() const { return m_cachedBytes; }

private:
    struct Entry {
        ChunkKey key;
        Block block;
        int64_t bytes;
    };

    bool hasRoomFor(int64_t bytes) const;
    /// `lock` is held before and after, but not during the work.
    void runReserved(int64_t bytes, std::unique_lock<std::mutex>& lock, const std::function<void()>& work);
    void evictDownTo(int64_t bytes);

    const int64_t m_capacity;
    mutable std::mutex m_mutex;
    std::condition_variable m_changed;
    std::list<Entry> m_newestFirst;
    std::map<ChunkKey, std::list<Entry>::iterator> m_entries;
    std::set<ChunkKey> m_decoding;
    std::atomic<int64_t> m_cachedBytes{0};
    int64_t m_reservedBytes = 0;
};

} // namespace tg
