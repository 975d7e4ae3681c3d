#include "core/work/worker_pool.h"

#include <atomic>
#include <deque>
#include <thread>
#include <utility>
#include <vector>

namespace tg {

/// The threads that help a batch's caller, started as they are needed. The caller can finish alone, so work
/// may be dropped if no thread can start. QThreadPool would wait for such a thread for ever.
class WorkerPool::Threads {
public:
    explicit Threads(int mostThreads) : m_mostThreads(mostThreads) {}
    ~Threads();

    /// `work` must not throw. Throws if the work cannot be taken, or if a thread for it cannot start.
    void submit(std::function<void()> work, bool urgent);

private:
    void serve();

    size_t m_mostThreads;
    std::mutex m_mutex;
    std::condition_variable m_submitted;
    std::deque<std::function<void()>> m_queue; ///< The urgent ones first.
    size_t m_urgentCount = 0;
    size_t m_busyThreads = 0;
    bool m_isStopping = false;
    std::vector<std::jthread> m_threads; // Last, so that they end before the rest goes.
};

WorkerPool::Threads::~Threads() {
    const std::scoped_lock lock(m_mutex);
    m_isStopping = true;
    m_submitted.notify_all();
}

void WorkerPool::Threads::submit(std::function<void()> work, bool urgent) {
    const std::scoped_lock lock(m_mutex);
    if (m_busyThreads + m_queue.size() >= m_threads.size() && m_threads.size() < m_mostThreads)
        m_threads.emplace_back([this] { serve(); });
    m_queue.insert(urgent ? m_queue.begin() + static_cast<ptrdiff_t>(m_urgentCount) : m_queue.end(),
                   std::move(work));
    m_urgentCount += urgent ? 1 : 0;
    m_submitted.notify_one();
}

void WorkerPool::Threads::serve() {
    std::unique_lock lock(m_mutex);
    while (true) {
        m_submitted.wait(lock, [&] { return m_isStopping || !m_queue.empty(); });
        if (m_isStopping)
            return;
        const std::function<void()> work = std::move(m_queue.front());
        m_queue.pop_front();
        m_urgentCount -= m_urgentCount > 0 ? 1 : 0;
        ++m_busyThreads;
        lock.unlock();
        work();
        lock.lock();
        --m_busyThreads;
    }
}

/// The tasks of one call of `run`.
struct WorkerPool::Batch {
    const std::function<void(int64_t)>* task = nullptr;
    int64_t count = 0;
    bool urgent = false;
    std::atomic<int64_t> next{0};
    std::atomic<bool> failed{false};

    std::mutex mutex;
    std::condition_variable taskEnded;
    int running = 0;
    std::exception_ptr failure;
};

namespace {
thread_local const WorkerPool::Batch* currentBatch = nullptr;
}

// There is room for an urgent batch while two others hold their helpers.
WorkerPool::WorkerPool(int threads)
    : m_threads(threads), m_helpers(std::make_unique<Threads>(3 * (threads - 1))) {}

WorkerPool::~WorkerPool() = default;

bool WorkerPool::siblingHasFailed() {
    return currentBatch && currentBatch->failed;
}

void WorkerPool::run(int64_t count, bool urgent, const std::function<void(int64_t)>& task) {
    if (count <= 1 || currentBatch) {
        for (int64_t number = 0; number < count; ++number)
            task(number);
        return;
    }
    const auto batch = std::make_shared<Batch>();
    batch->task = &task;
    batch->count = count;
    batch->urgent = urgent;
    try {
        for (int64_t helper = 1; helper < std::min<int64_t>(m_threads, count); ++helper)
            m_helpers->submit([this, batch] { work(*batch); }, urgent);
    } catch (const std::exception&) { // Short of threads or memory, the batch makes do with those it has.
    }
    const auto countUrgent = [&](int change) {
        const std::scoped_lock lock(m_mutex);
        m_urgentBatches += urgent ? change : 0;
        m_urgentEnded.notify_all();
    };
    countUrgent(+1);
    work(*batch);
    countUrgent(-1);

    std::unique_lock lock(batch->mutex);
    batch->taskEnded.wait(lock, [&] { return batch->running == 0; });
    if (batch->failure)
        std::rethrow_exception(std::exchange(batch->failure, nullptr));
}

void WorkerPool::work(Batch& batch) {
    while (batch.next < batch.count && !batch.failed) {
        if (!batch.urgent)
            giveWayToUrgentWork();
        std::unique_lock lock(batch.mutex);
        if (batch.next == batch.count || batch.failed)
            return;
        const int64_t number = batch.next++;
        ++batch.running;
        lock.unlock();

        std::exception_ptr failure;
        currentBatch = &batch;
        try {
            (*batch.task)(number);
        } catch (...) {
            failure = std::current_exception();
        }
        currentBatch = nullptr;

        lock.lock();
        if (failure && !batch.failed) {
            batch.failure = std::exchange(failure, nullptr);
            batch.failed = true;
        }
        --batch.running;
        batch.taskEnded.notify_all();
    }
}

void WorkerPool::giveWayToUrgentWork() {
    // Not for ever: an export must still end while a slider plays.
    std::unique_lock lock(m_mutex);
    m_urgentEnded.wait_for(lock, std::chrono::milliseconds(30), [&] { return m_urgentBatches == 0; });
}

} // namespace tg
