#include "ui/state/disk_watcher.h"

namespace tg::ui {
namespace {

constexpr std::chrono::milliseconds usualPause{250};
constexpr int64_t manyFiles = 2000;

} // namespace

DiskWatcher::DiskWatcher(JobRunner& jobs, const Location& path, std::function<void()> changed)
    : m_path(path.text()), m_changed(std::move(changed)), m_polling(jobs) {
    m_timer.setSingleShot(true);
    QObject::connect(&m_timer, &QTimer::timeout, &m_timer, [this] { poll(); });
}

void DiskWatcher::restart() {
    m_polling.cancel();
    m_since = std::chrono::system_clock::now();
    m_writing = m_logging = {};
    m_areLogsDue = false;
    m_walked.reset();
    m_timer.stop();
}

void DiskWatcher::watch(std::shared_ptr<const FilesRead> files) {
    m_files = std::move(files);
    if (!m_timer.isActive() && !m_polling.isRunning())
        m_timer.start(usualPause);
}

void DiskWatcher::poll() {
    const auto work = [path = m_path, files = m_files,
                       known = m_nextWalk.hasExpired() ? nullptr : m_walked](Job& job) {
        const bool areOutdated = files && !attempt([&] { files->requireCurrent(job, bytesComparedAtOnce); });
        job.checkCancelled();
        if (known && hasSameNames(*known, job))
            return PollResult{known, areOutdated};
        std::optional<DiskState> state = diskStateOf(path, job);
        return PollResult{state ? std::make_shared<const DiskState>(std::move(*state)) : nullptr,
                          areOutdated};
    };
    m_polling.start(
        {Priority::Background}, work,
        [this, files = m_files,
         started = std::chrono::steady_clock::now()](const Result<PollResult>& polled) {
            // A folder of very many files is polled less often.
            const auto taken = std::chrono::steady_clock::now() - started;
            auto pause = std::chrono::duration_cast<std::chrono::milliseconds>(20 * taken);
            if (polled && polled->state != m_walked) {
                const bool spares = m_sparesFiles && polled->state && polled->state->files > manyFiles;
                m_nextWalk.setRemainingTime(10 * pause);
                if (const bool isFirst = !std::exchange(m_walked, spares ? polled->state : nullptr);
                    spares && isFirst)
                    pause = usualPause;
            }
            m_timer.start(std::max(usualPause, pause));
            if (polled) // The source may have been opened again meanwhile.
                compare({polled->state, polled->areFilesOutdated && files == m_files});
        });
}

void DiskWatcher::compare(const PollResult& polled) {
    const auto& [state, areFilesOutdated] = polled;
    if (areFilesOutdated)
        m_files.reset();
    const size_t digest = state ? state->digest : 0;
    // Opening does not wait for a first poll, so only the clock can tell of a change before that.
    const bool differs =
        areFilesOutdated || (m_digest ? digest != *m_digest : !state || state->lastChange >= m_since);
    const size_t logsDigest = state ? state->logsDigest : 0;
    m_areLogsDue |= m_logging.isDue(m_digest && logsDigest != m_logsDigest);
    m_digest = digest;
    m_logsDigest = logsDigest;
    if (m_writing.isDue(differs) || (m_areLogsDue && !m_writing.isWaiting() && m_logsRest.hasExpired())) {
        m_logging = {};
        m_areLogsDue = false;
        m_changed();
    }
}

} // namespace tg::ui
