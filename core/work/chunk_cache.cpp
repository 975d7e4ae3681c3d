#include "core/work/chunk_cache.h"

#include <QScopeGuard>

namespace tg {
namespace {

/// The list and map nodes of an entry, so that millions of tiny chunks are not free.
constexpr int64_t entryOverhead = 256;

thread_local int reservationsHeld = 0;

} // namespace

Block ChunkCache::get(ChunkKey key, int64_t bytes, const Job& job, const std::function<Block()>& decode) {
    {
        std::unique_lock lock(m_mutex);
        job.wait(m_changed, lock, [&] { return !m_decoding.contains(key); });
        if (const auto found = m_entries.find(key); found != m_entries.end()) {
            m_newestFirst.splice(m_newestFirst.begin(), m_newestFirst, found->second);
            return found->second->block;
        }
        m_decoding.insert(key);
    }
    const auto letOthersOn = qScopeGuard([&] {
        const std::scoped_lock lock(m_mutex);
        m_decoding.erase(key);
        m_changed.notify_all();
    });
    Block block;
    withMemory(bytes, job, [&] { block = decode(); });

    // The newest chunk stays even if it is too large, or a stream would decode it for every tile.
    const std::scoped_lock lock(m_mutex);
    const int64_t size = block.memoryBytes() + entryOverhead;
    evictDownTo(m_capacity - m_reservedBytes - size);
    m_newestFirst.push_front({key, block, size});
    m_entries[key] = m_newestFirst.begin();
    m_cachedBytes += size;
    return block;
}

bool ChunkCache::contains(ChunkKey key) const {
    const std::scoped_lock lock(m_mutex);
    return m_entries.contains(key) || m_decoding.contains(key);
}

void ChunkCache::withMemory(int64_t bytes, const Job& job, const std::function<void()>& work) {
    {
        std::unique_lock lock(m_mutex);
        // A decode inside a decode would be waiting for itself.
        job.wait(m_changed, lock, [&] {
            return m_reservedBytes == 0 || reservationsHeld > 0 || m_reservedBytes + bytes <= m_capacity;
        });
        m_reservedBytes += bytes;
        if (bytes > 0)
            evictDownTo(m_capacity - m_reservedBytes);
    }
    ++reservationsHeld;
    const auto release = qScopeGuard([&] {
        --reservationsHeld;
        const std::scoped_lock lock(m_mutex);
        m_reservedBytes -= bytes;
        m_changed.notify_all();
    });
    work();
}

void ChunkCache::evictDownTo(int64_t bytes) {
    while (m_cachedBytes > bytes && !m_newestFirst.empty()) {
        m_cachedBytes -= m_newestFirst.back().bytes;
        m_entries.erase(m_newestFirst.back().key);
        m_newestFirst.pop_back();
    }
}

} // namespace tg
