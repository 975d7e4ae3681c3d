#include "core/work/chunk_cache.h"

#include <QScopeGuard>

namespace tg {
namespace {

/// The list and map nodes of an entry, so that millions of tiny chunks are not free.
constexpr int64_t entryOverhead = 256;

} // namespace

Block ChunkCache::get(const ChunkKey& key, int64_t bytes, const Job& job,
                      const std::function<Block()>& decode) {
    // The key and the memory are claimed together: whoever holds the memory may be waiting for the key.
    std::unique_lock lock(m_mutex);
    job.wait(m_changed, lock,
             [&] { return m_entries.contains(key) || (!m_decoding.contains(key) && hasRoomFor(bytes)); });
    if (const auto found = m_entries.find(key); found != m_entries.end()) {
        m_newestFirst.splice(m_newestFirst.begin(), m_newestFirst, found->second);
        return found->second->block;
    }
    m_decoding.insert(key);
    const auto releaseKey = qScopeGuard([&] { m_decoding.erase(key); });
    Block block;
    runReserved(bytes, lock, [&] { block = decode(); });

    // The newest chunk stays even if it is too large, or a stream would decode it for every tile.
    const int64_t size = block.memoryBytes() + entryOverhead;
    evictDownTo(m_capacity - m_reservedBytes - size);
    m_newestFirst.push_front({key, block, size});
    m_entries[key] = m_newestFirst.begin();
    m_cachedBytes += size;
    return block;
}

bool ChunkCache::contains(const ChunkKey& key) const {
    const std::scoped_lock lock(m_mutex);
    return m_entries.contains(key) || m_decoding.contains(key);
}

void ChunkCache::dropOrphans() {
    const std::scoped_lock lock(m_mutex);
    for (auto entry = m_newestFirst.begin(); entry != m_newestFirst.end();) {
        if (!entry->key.lifetime.expired()) {
            ++entry;
            continue;
        }
        m_cachedBytes -= entry->bytes;
        m_entries.erase(entry->key);
        entry = m_newestFirst.erase(entry);
    }
}

void ChunkCache::withMemory(int64_t bytes, const Job& job, const std::function<void()>& work) {
    std::unique_lock lock(m_mutex);
    job.wait(m_changed, lock, [&] { return hasRoomFor(bytes); });
    runReserved(bytes, lock, work);
}

bool ChunkCache::hasRoomFor(int64_t bytes) const {
    return m_reservedBytes == 0 || reservationsHeld > 0 || m_reservedBytes + bytes <= m_capacity;
}

void ChunkCache::runReserved(int64_t bytes, std::unique_lock<std::mutex>& lock,
                             const std::function<void()>& work) {
    m_reservedBytes += bytes;
    if (bytes > 0)
        evictDownTo(m_capacity - m_reservedBytes);
    ++reservationsHeld;
    lock.unlock();
    const auto release = qScopeGuard([&] {
        lock.lock();
        --reservationsHeld;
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
