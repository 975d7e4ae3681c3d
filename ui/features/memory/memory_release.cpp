#include "ui/features/memory/memory_release.h"

#include "core/base/memory_location.h"
#include "core/os/this_process.h"
#include "ui/features/workbench.h"
#include "ui/state/open_sources.h"

#include <QFileInfo>
#include <QPixmapCache>

namespace tg::ui {
namespace {

/// The cache does not know which source a chunk is of, so the chunks of one that has gone would stay until
/// they were pushed out. This empties it where that costs the others little.
class MemoryRelease : public QObject {
public:
    explicit MemoryRelease(Workbench& workbench)
        : QObject(&workbench), m_sources(workbench.sources()), m_jobs(workbench.jobs()) {
        m_quiet.setSingleShot(true);
        m_quiet.setInterval(std::chrono::seconds(1));
        connect(&m_quiet, &QTimer::timeout, this, [this] {
            QPixmapCache::clear(); // Qt keeps the icons that were made of thumbnails.
            m_jobs.start(
                {Priority::Background}, [](Job&) { os::releaseFreeHeap(); }, [](const Result<Done>&) {});
        });
        connect(&m_sources, &OpenSources::closed, this, [this](const Location& location) {
            m_opened.erase(location);
            // A loop in Python closes one with each frame.
            if (!isInMemory(location) || !hasFilesBeside(location))
                emptyCache();
            m_quiet.start();
        });
        connect(&m_sources, &OpenSources::settled, this, [this](const Location& location) {
            if (m_opened.insert(location).second)
                return;
            // A file may be reloaded every second, while the user looks at another.
            if (!hasFilesBeside(location))
                emptyCache(location);
            m_quiet.start();
        });
    }

private:
    bool hasFilesBeside(const Location& location) const {
        return std::ranges::any_of(m_sources.all(), [&](const OpenSource& other) {
            return other.location != location && !isInMemory(other.location);
        });
    }

    void emptyCache(const Location& reloaded = {}) {
        const auto isRemote = [](const OpenSource& open) { return !open.location.scheme().empty(); };
        if (m_jobs.runtime().cache().usedBytes() == 0 || std::ranges::any_of(m_sources.all(), isRemote))
            return;
        const auto empty = [path = QString::fromStdString(reloaded.text())](Job& job) {
            // A folder's unchanged files keep their chunks. Otherwise all of the room is claimed, for no
            // work.
            if (!QFileInfo(path).isDir())
                job.runtime().cache().withMemory(job.runtime().memoryBudget(), job, [] {});
        };
        m_jobs.start({Priority::Background}, empty, [](const Result<Done>&) {});
    }

    OpenSources& m_sources;
    JobRunner& m_jobs;
    std::set<Location> m_opened;
    QTimer m_quiet;
};

} // namespace

void installMemoryRelease(Workbench& workbench) {
    new MemoryRelease(workbench);
}

} // namespace tg::ui
