#include "ui/state/remote_watcher.h"

#include <algorithm>

namespace tg::ui {

RemoteWatcher::RemoteWatcher(JobRunner& jobs, Digest digest, std::function<void()> changed,
                             std::function<void(const Error&)> lost, std::chrono::milliseconds pace)
    : m_ask(std::move(digest)), m_changed(std::move(changed)), m_lost(std::move(lost)), m_pace(pace),
      m_polling(jobs) {
    m_timer.setSingleShot(true);
    QObject::connect(&m_timer, &QTimer::timeout, &m_timer, [this] { poll(); });
}

void RemoteWatcher::stop() {
    m_polling.cancel();
    m_timer.stop();
}

void RemoteWatcher::watch(std::optional<size_t> digest) {
    m_polling.cancel();
    m_digest = digest;
    m_hasReached |= digest.has_value();
    m_writing = {};
    m_failures = 0;
    m_sinceChange.start();
    m_timer.start(m_pace);
}

void RemoteWatcher::poll() {
    QElapsedTimer taken;
    taken.start();
    m_polling.start({Priority::Background}, m_ask, [this, taken](const Result<size_t>& digest) {
        using std::chrono::milliseconds;
        if (!digest) {
            m_digest.reset();
            m_timer.start(m_pace * std::min(1 << std::min(m_failures++, 5), 30));
            return m_lost(digest.error());
        }
        const std::optional<size_t> last = std::exchange(m_digest, *digest);
        m_hasReached = true;
        m_failures = 0;
        if (last != m_digest)
            m_sinceChange.start();
        // Most of the time goes to other requests, and a run that has ended is asked about seldom. One slow
        // poll, as when it had to connect again, says nothing of the next.
        const qint64 now = taken.elapsed();
        const qint64 usual = std::min(now, std::exchange(m_lastPollMs, now));
        const milliseconds idle = std::clamp(milliseconds(m_sinceChange.elapsed() / 60), m_pace, 10 * m_pace);
        m_timer.start(std::max(idle, milliseconds(std::min<qint64>(5 * usual, 60'000))));
        if (!last)
            m_writing = {};
        if (!last || m_writing.isDue(last != m_digest))
            m_changed();
    });
}

} // namespace tg::ui
