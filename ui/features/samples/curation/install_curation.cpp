#include "ui/features/samples/sample_tools.h"

namespace tg::ui {

void installCuration(Workbench& workbench, SampleTools&) {
    QObject::connect(&workbench.sources(), &OpenSources::added, &workbench,
                     [&workbench](const Location& location) {
                         workbench.samples().setEdits(location, std::make_shared<const Edits>());
                     });
}

} // namespace tg::ui
