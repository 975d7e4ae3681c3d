#include "ui/features/datasets/audit_dialog.h"
#include "ui/features/datasets/batches_dialog.h"
#include "ui/features/datasets/datasets_dialog.h"
#include "ui/features/datasets/export_menu.h"
#include "ui/features/feature.h"
#include "ui/features/workbench.h"

#include <QMenu>
#include <QPointer>

namespace tg::ui {
namespace {

void bringUp(QDialog* dialog) {
    dialog->show();
    dialog->raise();
    dialog->activateWindow();
}

} // namespace

void installDatasets(Workbench& workbench) {
    workbench.sources().addAdapter([](const Location& location, SourcePtr opened, Job& job) {
        return withPartner(location, std::move(opened), job);
    });
    auto* gallery = new GalleryView(workbench.jobs(), workbench.sources());
    workbench.addView(gallery);

    const auto add = [&](Workbench::Menu menu, const char* name, const QString& text, auto trigger) {
        auto* action = new QAction(text, &workbench);
        action->setObjectName(name);
        QObject::connect(action, &QAction::triggered, &workbench, trigger);
        workbench.addMenuAction(menu, action);
        return action;
    };
    // It is kept when closed, so that a download goes on.
    add(Workbench::Menu::Open, "datasets", QObject::tr("&Datasets…"),
        [&workbench, dialog = QPointer<QDialog>()]() mutable {
            if (!dialog)
                dialog = new DatasetsDialog(workbench);
            bringUp(dialog);
        })
        ->setShortcut(QKeySequence("Ctrl+D"));

    const std::array onSamples{
        add(Workbench::Menu::Analyse, "audit", QObject::tr("&Audit…"),
            [&workbench, gallery] { bringUp(new AuditDialog(workbench, *gallery)); }),
        add(Workbench::Menu::Analyse, "batches", QObject::tr("&Batches…"),
            [&workbench, gallery] {
                const ArrayRef shown = workbench.state().reshapedArray();
                bringUp(new BatchesDialog(workbench, gallery->requestFor(shown),
                                          gallery->limitsFor(shown.location, *shown.array)));
            }),
        sampleExportMenu(workbench, *gallery)->menuAction()};
    workbench.addMenuAction(Workbench::Menu::Export, onSamples.back());
    for (QAction* action : onSamples) {
        gallery->offer(action);
        action->setEnabled(false);
        QObject::connect(&workbench, &Workbench::viewChanged, action, [&workbench, gallery, action] {
            const ArrayRef shown = workbench.state().reshapedArray();
            action->setEnabled(shown.array && gallery->accepts(shown));
        });
    }
}

} // namespace tg::ui
