#include "ui/features.h"
#include "ui/views/line/line_view.h"
#include "ui/views/plane/plane_view.h"
#include "ui/views/table/table_view.h"
#include "ui/workbench.h"

namespace tg::ui {

void installBasicViews(Workbench& workbench) {
    workbench.addView(new PlaneView(PlaneView::Kind::Heatmap, workbench.jobs()));
    workbench.addView(new PlaneView(PlaneView::Kind::Image, workbench.jobs()));
    workbench.addView(new LineView(workbench.jobs()));
    workbench.addView(new TableView(workbench.jobs()));
}

} // namespace tg::ui
