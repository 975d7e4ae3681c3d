#include "ui/features/samples/sample_tools.h"
#include "ui/views/table/sample_table_view.h"

namespace tg::ui {

void installSampleTable(Workbench& workbench, SampleTools&) {
    workbench.addView(new SampleTableView(workbench.jobs(), workbench.samples(), workbench.navigator()));
}

} // namespace tg::ui
