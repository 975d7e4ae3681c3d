#pragma once

#include <atomic>
#include <condition_variable>
#include <cstdint>
#include <functional>
#include <mutex>

namespace tg {

class Runtime;

enum class Priority {
    OnScreen,   ///< Someone is waiting for it. What it decodes is cached.
    Background, ///< Gives way to OnScreen work, and caches only what it will need again.
    Ahead,      ///< Gives way too, but what it decodes is cached, as it will soon be on screen.
};

/// What a task spends its time on, which decides the pool that runs it.
enum class Workload { Decoding, Waiting };

/// The context of one operation: the runtime that it runs on, its progress, and its cancellation.
/// Every member may be called from any thread.
class Job {
public:
    explicit Job(Runtime& runtime, Priority priority = Priority::Background)
        : m_runtime(runtime), m_priority(priority) {}

    Runtime& runtime() const { return m_runtime; }
    Priority priority() const { return m_priority; }

    void cancel() { m_cancelled = true; }
    bool isCancelled() const { return m_cancelled; }
    /// Throws Cancelled if the job was cancelled, or if a task running beside this one has failed.
    void checkCancelled() const;

    /// States the total that `advance` counts towards. The first call wins, so that an operation
    /// over many arrays sets the total, and its steps do not.
    void expect(int64_t total);
    void advance(int64_t amount) { m_done += amount; }
    /// Counts a download that the work waits for. Until the first `advance`, that is the progress.
    void expectBytes(int64_t more) { m_expectedBytes += more; }
    void advanceBytes(int64_t amount) { m_arrivedBytes += amount; }
    /// From 0 to 1, or negative while the total is unknown.
    double progress() const;

    /// Runs `task` for 0 to count - 1, starting them in that order, and waits for all. Rethrows
    /// the first failure. Inside a task, another forEach runs on that task's thread.
    void forEach(int64_t count, const std::function<void(int64_t)>& task,
                 Workload workload = Workload::Decoding);

    /// Waits on `condition` until `isReady`, or throws Cancelled.
    void wait(std::condition_variable& condition, std::unique_lock<std::mutex>& lock,
              const std::function<bool()>& isReady) const;

private:
    Runtime& m_runtime;
    Priority m_priority;
    std::atomic<bool> m_cancelled{false};
    std::atomic<int64_t> m_total{0};
    std::atomic<int64_t> m_done{0};
    std::atomic<int64_t> m_expectedBytes{0};
    std::atomic<int64_t> m_arrivedBytes{0};
};

/// Lets the tasks of one forEach through a section one at a time, in the order of their numbers.
/// Every task must pass exactly once.
class Turnstile {
public:
    void pass(int64_t number, const Job& job, const std::function<void()>& section);

private:
    std::mutex m_mutex;
    std::condition_variable m_moved;
    int64_t m_next = 0;
};

} // namespace tg
