#pragma once

#include "ui/state/writing_pause.h"
#include "ui/support/jobs.h"

#include <QTimer>

namespace tg::ui {

/// Tells when a file or folder on another machine has changed, and when that machine is out of reach.
class RemoteWatcher {
public:
    /// As `Scheme::digest`. It runs on a worker.
    using Digest = std::function<size_t(Job&)>;

    /// `changed` is called once the writing has paused or has gone on for some seconds, and when a poll
    /// succeeds after one that failed. `lost` is called for each that fails. Polls are at least `pace` apart.
    RemoteWatcher(JobRunner& jobs, Digest digest, std::function<void()> changed,
                  std::function<void(const Error&)> lost,
                  std::chrono::milliseconds pace = std::chrono::seconds(1));

    /// It rests until `watch`.
    void stop();
    /// `digest` was taken before the source was opened. Without one, the next answer counts as a change.
    void watch(std::optional<size_t> digest);
    /// Whether the machine has ever answered.
    bool hasReached() const { return m_hasReached; }

private:
    void poll();

    Digest m_ask;
    std::function<void()> m_changed;
    std::function<void(const Error&)> m_lost;
    std::chrono::milliseconds m_pace;
    LatestJob m_polling;
    QTimer m_timer;
    /// Unset while the machine is out of reach.
    std::optional<size_t> m_digest;
    WritingPause m_writing;
    QElapsedTimer m_sinceChange;
    qint64 m_lastPollMs = 0;
    int m_failures = 0;
    bool m_hasReached = false;
};

} // namespace tg::ui
