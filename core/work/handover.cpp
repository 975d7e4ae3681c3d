#include "core/work/handover.h"

#include <QThreadPool>

#ifdef __has_feature
#if __has_feature(thread_sanitizer)
#include <sanitizer/tsan_interface.h>
#define TENSORGLASS_THREAD_SANITIZER
#endif
#endif

namespace tg {
namespace {

#ifdef TENSORGLASS_THREAD_SANITIZER
constexpr auto release = __tsan_release;
constexpr auto acquire = __tsan_acquire;
#else
void release(void*) {}
void acquire(void*) {}
#endif

// Each of these uses its own address as ThreadSanitizer's token, since the other thread knows that
// without reading any memory.

class Task final : public QRunnable {
public:
    Task(QThreadPool& pool, std::function<void()> work) : m_pool(pool), m_work(std::move(work)) {
        release(this);
    }

    void run() override {
        acquire(this);
        std::exchange(m_work, nullptr)();
        release(&m_pool);
    }

private:
    QThreadPool& m_pool;
    std::function<void()> m_work;
};

class Call {
public:
    explicit Call(std::function<void()> call) : m_call(std::move(call)) {}
    /// Qt moves it to where it waits.
    Call(Call&& other) noexcept : m_call(std::exchange(other.m_call, nullptr)) { release(this); }
    ~Call() { acquire(this); }

    void operator()() {
        acquire(this);
        // Qt may destroy this on the sender's thread, so what the call holds goes here.
        std::exchange(m_call, nullptr)();
        release(this);
    }

private:
    std::function<void()> m_call;
};

} // namespace

void startOn(QThreadPool& pool, std::function<void()> work, int priority) {
    pool.start(new Task(pool, std::move(work)), priority);
}

void waitFor(QThreadPool& pool) {
    pool.waitForDone();
    acquire(&pool);
}

void queueFor(QObject& receiver, std::function<void()> call) {
    QMetaObject::invokeMethod(&receiver, Call(std::move(call)), Qt::QueuedConnection);
}

} // namespace tg
