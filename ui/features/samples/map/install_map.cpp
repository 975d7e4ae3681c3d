#include "ui/features/samples/sample_tools.h"
#include "ui/views/map/map_view.h"

namespace tg::ui {

void installMap(Workbench& workbench, SampleTools&) {
    auto* view = new MapView(workbench.jobs(), workbench.sources(), workbench.samples());
    workbench.addView(view);
    // An error covers the view until that is presented again, which a choice of other vectors does not do.
    const auto uncover = [&workbench, view] {
        if (workbench.currentView() == view && workbench.state().isDrawable() && workbench.state().error())
            workbench.navigator().adjust(AllowReading{});
    };
    QObject::connect(view, &MapView::recovered, view, uncover, Qt::QueuedConnection);
}

} // namespace tg::ui
