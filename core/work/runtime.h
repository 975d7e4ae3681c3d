#pragma once

#include "core/base/limits.h"
#include "core/work/chunk_cache.h"
#include "core/work/worker_pool.h"

#include <optional>

namespace tg {

struct Resources {
    int64_t memory = 512 * MiB;
    int threads = 0; ///< 0 means one for each core.
};

/// What --memory and --threads ask for. Throws Usage.
Resources parseResources(const std::optional<std::string>& memory, std::optional<int64_t> threads);

/// The threads and memory that all jobs of a process share. It must outlive them.
class Runtime {
public:
    explicit Runtime(Resources resources = {});

    int64_t memoryBudget() const { return m_memory; }
    /// The most that one worker's tile of a stream should take. Together they get the quarter of
    /// the budget that the cache does not.
    int64_t tileBudget() const;

    ChunkCache& cache() { return m_cache; }
    WorkerPool& decoders() { return m_decoders; }
    /// For tasks that mostly wait on a network.
    WorkerPool& waiters() { return m_waiters; }

private:
    int64_t m_memory;
    ChunkCache m_cache;
    WorkerPool m_decoders;
    WorkerPool m_waiters;
};

/// Whether a chunk that `job` reads only once may be decoded outside the cache, which saves allocating
/// memory for each. Not if it is for the screen, or if the cache already has it.
inline bool mayBypassCache(const ChunkKey& key, const Job& job) {
    return job.priority() == Priority::Background && !job.runtime().cache().contains(key);
}

} // namespace tg
