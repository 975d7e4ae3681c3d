#include "ui/features/samples/export/sample_export_dialog.h"
#include "ui/features/samples/sample_tools.h"

#include <QAction>

namespace tg::ui {

void installSampleExport(Workbench& workbench, SampleTools& tools) {
    auto* action = new QAction(QObject::tr("E&xport Samples…"), &workbench);
    action->setObjectName("exportSamples");
    action->setIconText(QObject::tr("Export Samples"));
    action->setToolTip(QObject::tr("Write the selection, what is shown, or the cleaned dataset"));
    action->setEnabled(false);
    QObject::connect(action, &QAction::triggered, &workbench,
                     [&workbench] { (new SampleExportDialog(workbench))->open(); });
    QObject::connect(&workbench.samples(), &SampleSession::activeChanged, action, [&workbench, action] {
        action->setEnabled(workbench.samples().isActive() && workbench.samples().anchor().array);
    });
    workbench.addMenuAction(Workbench::Menu::Export, action);
    tools.addButton(action);
}

} // namespace tg::ui
