#include "ui/sources/disk_watcher.h"

namespace tg::ui {
namespace {

constexpr std::chrono::milliseconds usualPause{250};
constexpr int mostBusyLooks = 12;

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

void DiskWatcher::look() {
    m_looking.start(
        {Priority::Background}, [path = m_path](Job& job) { return diskStateOf(path, job); },
        [this, started = std::chrono::steady_clock::now()](const Result<std::optional<DiskState>>& state) {
            // A folder of very many files is looked at less often.
            const auto taken = std::chrono::steady_clock::now() - started;
            m_timer.start(
                std::max(usualPause, std::chrono::duration_cast<std::chrono::milliseconds>(20 * taken)));
            if (state)
                compare(*state);
        });
}

void DiskWatcher::compare(const std::optional<DiskState>& state) {
    const size_t digest = state ? state->digest : 0;
    // Opening does not wait for a first look, so only the clock can tell of a change before that.
    const bool differs = m_digest ? digest != *m_digest : !state || state->lastChange >= m_since;
    m_digest = digest;
    if (differs ? ++m_busyLooks >= mostBusyLooks : m_busyLooks > 0) {
        m_busyLooks = 0;
        m_changed();
    }
}

} // namespace tg::ui
