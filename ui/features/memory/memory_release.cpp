#include "ui/features/memory/memory_release.h"

#include "core/os/this_process.h"
#include "ui/features/workbench.h"
#include "ui/state/open_sources.h"

#include <QPixmapCache>

namespace tg::ui {

void installMemoryRelease(Workbench& workbench) {
    // A source that was closed or replaced is freed in the background, so each step waits a little for it.
    const auto after = [&workbench](std::chrono::milliseconds wait, const std::function<void(Job&)>& work) {
        auto* timer = new QTimer(&workbench);
        timer->setSingleShot(true);
        timer->setInterval(wait);
        timer->callOnTimeout(&workbench, [&workbench, work] {
            workbench.jobs().start({Priority::Background}, work, [](const Result<Done>&) {});
        });
        return timer;
    };
    QTimer* soon =
        after(std::chrono::milliseconds(200), [](Job& job) { job.runtime().cache().dropOrphans(); });
    QTimer* quiet = after(std::chrono::seconds(1), [](Job& job) {
        job.runtime().cache().dropOrphans();
        os::releaseFreeHeap();
    });
    quiet->callOnTimeout(&QPixmapCache::clear); // Qt keeps the icons that were made of thumbnails.

    const auto release = [soon, quiet] {
        // A loop in Python replaces a source with each frame, and must not put this off for ever.
        if (!soon->isActive())
            soon->start();
        quiet->start();
    };
    const auto opened = std::make_shared<std::set<Location>>();
    QObject::connect(&workbench.sources(), &OpenSources::closed, &workbench, [=](const Location& location) {
        opened->erase(location);
        release();
    });
    QObject::connect(&workbench.sources(), &OpenSources::settled, &workbench, [=](const Location& location) {
        if (!opened->insert(location).second)
            release();
    });
}

} // namespace tg::ui
