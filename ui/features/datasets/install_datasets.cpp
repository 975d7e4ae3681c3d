#include "ui/features/datasets/batches_dialog.h"
#include "ui/features/datasets/datasets_dialog.h"
#include "ui/features/feature.h"
#include "ui/features/workbench.h"
#include "ui/views/gallery/gallery_view.h"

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
    auto* gallery = new GalleryView(workbench.jobs(), workbench.sources(), workbench.samples());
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

    QAction* batches = add(Workbench::Menu::Analyse, "batches", QObject::tr("&Batches…"), [&workbench] {
        const SampleSession& session = workbench.samples();
        const ArrayRef images = session.isActive() ? session.anchor() : workbench.state().reshapedArray();
        bringUp(new BatchesDialog(workbench, session.requestFor(images),
                                  session.limitsFor(images.location, *images.array)));
    });
    batches->setEnabled(false);
    QObject::connect(&workbench, &Workbench::viewChanged, batches, [&workbench, batches] {
        const ArrayRef shown = workbench.state().reshapedArray();
        batches->setEnabled(workbench.samples().isActive()
                                ? workbench.samples().hasImages()
                                : shown.array && SampleSession::accepts(shown) && holdsImages(*shown.array));
    });
}

} // namespace tg::ui
