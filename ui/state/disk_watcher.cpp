#include "ui/state/disk_watcher.h"

#include "core/base/limits.h"

namespace tg::ui {
namespace {

constexpr std::chrono::milliseconds usualPause{250};
constexpr int mostBusyLooks = 12;
/// Of each file that has a writer. That takes a few milliseconds, and the next look goes on elsewhere.
constexpr int64_t mostBytesCompared = 32 * MiB;

} // namespace

DiskWatcher::DiskWatcher(JobRunner& jobs, const QString& path, std::function<void()> changed)
    : m_path(path.toStdString()), m_changed(std::move(changed)), m_looking(jobs) {
    m_timer.setSingleShot(true);
    QObject::connect(&m_timer, &QTimer::timeout, &m_timer, [this] { look(); });
}

void DiskWatcher::restart() {
    m_looking.cancel();
    m_since = std::chrono::system_clock::now();
    m_busyLooks = 0;
    m_timer.start(usualPause);
}

void DiskWatcher::watch(std::shared_ptr<const FilesRead> files) {
    m_files = std::move(files);
}

void DiskWatcher::look() {
    const auto work = [path = m_path, files = m_files](Job& job) {
        const bool areOutdated = files && !attempt([&] { files->requireCurrent(job, mostBytesCompared); });
        job.checkCancelled();
        return Sighting{diskStateOf(path, job), areOutdated};
    };
    m_looking.start({Priority::Background}, work,
                    [this, files = m_files,
                     started = std::chrono::steady_clock::now()](const Result<Sighting>& sighting) {
                        // A folder of very many files is looked at less often.
                        const auto taken = std::chrono::steady_clock::now() - started;
                        m_timer.start(std::max(
                            usualPause, std::chrono::duration_cast<std::chrono::milliseconds>(20 * taken)));
                        if (sighting) // The source may have been opened again meanwhile.
                            compare({sighting->state, sighting->areFilesOutdated && files == m_files});
                    });
}

void DiskWatcher::compare(const Sighting& sighting) {
    const auto& [state, areFilesOutdated] = sighting;
    if (areFilesOutdated)
        m_files.reset();
    const size_t digest = state ? state->digest : 0;
    // Opening does not wait for a first look, so only the clock can tell of a change before that.
    const bool differs =
        areFilesOutdated || (m_digest ? digest != *m_digest : !state || state->lastChange >= m_since);
    m_digest = digest;
    if (differs ? ++m_busyLooks >= mostBusyLooks : m_busyLooks > 0) {
        m_busyLooks = 0;
        m_changed();
    }
}

} // namespace tg::ui
