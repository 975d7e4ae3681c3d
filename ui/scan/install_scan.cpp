#include "ui/features.h"
#include "ui/scan/find_strip.h"
#include "ui/scan/histogram_panel.h"
#include "ui/scan/overview_panel.h"

namespace tg::ui {

void installScan(Workbench& workbench) {
    auto* scans = new Scans(workbench);
    workbench.addStrip(new FindStrip(workbench, *scans));
    workbench.addDockWidget(Qt::BottomDockWidgetArea, new OverviewPanel(workbench, *scans));
    workbench.addInspectorPanel(new HistogramPanel(workbench, *scans));
}

} // namespace tg::ui
