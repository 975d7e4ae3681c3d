#pragma once

#include "core/base/location.h"
#include "core/io/bytes/files_read.h"
#include "core/io/stores/disk_state.h"
#include "ui/state/writing_pause.h"
#include "ui/support/jobs.h"

#include <QDeadlineTimer>
#include <QTimer>

namespace tg::ui {

/// Tells when a file or folder has changed. It polls, since a job on another machine writes to a
/// network share without any notice reaching this one.
class DiskWatcher {
public:
    /// `changed` is called once the writing has paused, or has gone on for some seconds. Logs are timed
    /// apart, so that they do not hold back other files.
    DiskWatcher(JobRunner& jobs, const Location& path, std::function<void()> changed);

    /// Forgets the changes so far, as the source is being opened again. It rests until `watch`.
    void restart();
    /// Also tells when these change, which may lie elsewhere, or be written in place.
    void watch(std::shared_ptr<const FilesRead> files);
    /// The source reads each file whole when it is wanted, so one that is written in place spoils nothing. If
    /// there are thousands, most polls look only at their folders.
    void spareFiles() { m_sparesFiles = true; }
    /// A change to logs alone is not told for that long, since the last one was of no account.
    void spareLogs(std::chrono::milliseconds rest) { m_logsRest.setRemainingTime(rest); }

private:
    struct PollResult {
        std::shared_ptr<const DiskState> state; ///< Null for a path that is gone.
        bool areFilesOutdated = false;
    };

    void poll();
    void compare(const PollResult& polled);

    std::string m_path;
    std::function<void()> m_changed;
    std::shared_ptr<const FilesRead> m_files; ///< Null once they are known to have changed.
    LatestJob m_polling;
    QTimer m_timer;
    std::chrono::system_clock::time_point m_since;
    /// Unset until the first poll, and 0 for a path that is gone.
    std::optional<size_t> m_digest;
    size_t m_logsDigest = 0;
    WritingPause m_writing;
    WritingPause m_logging;
    bool m_areLogsDue = false;
    QDeadlineTimer m_logsRest;
    bool m_sparesFiles = false;
    /// While its names stay the same, it stands in for a walk until `m_nextWalk`.
    std::shared_ptr<const DiskState> m_walked;
    QDeadlineTimer m_nextWalk;
};

} // namespace tg::ui
