#include "core/work/job.h"

#include "core/base/error.h"
#include "core/work/chunk_cache.h"
#include "core/work/runtime.h"

#include <QScopedValueRollback>

#include <algorithm>

namespace tg {

void Job::checkCancelled() const {
    if (m_cancelled || WorkerPool::siblingHasFailed())
        throw Error(ErrorKind::Cancelled, "cancelled");
}

void Job::expect(int64_t total) {
    int64_t unset = 0;
    if (m_total.compare_exchange_strong(unset, total))
        m_done = 0;
}

double Job::progress() const {
    if (const int64_t arrived = m_arrivedBytes, expected = m_expectedBytes; m_done == 0 && arrived < expected)
        return static_cast<double>(arrived) / static_cast<double>(expected);
    const int64_t total = m_total;
    return total > 0 ? std::min(1.0, static_cast<double>(m_done) / static_cast<double>(total)) : -1;
}

void Job::forEach(int64_t count, const std::function<void(int64_t)>& task, Workload workload) {
    WorkerPool& pool = workload == Workload::Decoding ? m_runtime.decoders() : m_runtime.waiters();
    pool.run(count, m_priority == Priority::OnScreen, [&, held = reservationsHeld](int64_t number) {
        const QScopedValueRollback inherited(reservationsHeld, held);
        checkCancelled();
        task(number);
    });
}

void Job::wait(std::condition_variable& condition, std::unique_lock<std::mutex>& lock,
               const std::function<bool()>& isReady) const {
    while (!condition.wait_for(lock, std::chrono::milliseconds(10), isReady))
        checkCancelled();
}

void Turnstile::pass(int64_t number, const Job& job, const std::function<void()>& section) {
    std::unique_lock lock(m_mutex);
    job.wait(m_moved, lock, [&] { return m_next == number; });
    lock.unlock();
    section();
    lock.lock();
    ++m_next;
    m_moved.notify_all();
}

} // namespace tg
