#pragma once

#include <condition_variable>
#include <cstdint>
#include <functional>
#include <memory>
#include <mutex>

namespace tg {

/// A thread pool that runs batches of numbered tasks. Use it through Job::forEach.
class WorkerPool {
public:
    explicit WorkerPool(int threads);
    ~WorkerPool();

    int threads() const { return m_threads; }

    /// The caller works too, so a busy pool slows a batch and never blocks it.
    void run(int64_t count, bool urgent, const std::function<void(int64_t)>& task);

    /// Whether the calling thread is running a task of a batch in which another has thrown.
    static bool siblingHasFailed();

    struct Batch;

private:
    class Threads;

    void work(Batch& batch);
    void giveWayToUrgentWork();

    int m_threads;
    std::mutex m_mutex;
    std::condition_variable m_urgentEnded;
    int m_urgentBatches = 0;
    std::unique_ptr<Threads> m_helpers; // Last, so that its threads end before the rest goes.
};

} // namespace tg
