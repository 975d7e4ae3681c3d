#include "ui/features/feature.h"
#include "ui/features/scan/find_strip.h"
#include "ui/features/scan/histogram_panel.h"
#include "ui/features/scan/overview_panel.h"

namespace tg::ui {

void installScan(Workbench& workbench) {
    auto* scans = new Scans(workbench);
    workbench.addStrip(new FindStrip(workbench, *scans));
    workbench.addBottomPanel(new OverviewPanel(workbench, *scans));
    auto* histogram = new HistogramPanel(workbench);
    histogram->setObjectName("histogramPanel");
    histogram->setWindowTitle(QObject::tr("Histogram"));
    workbench.addInspectorPanel(histogram);
}

} // namespace tg::ui
