#include "core/formats/registry.h"
#include "core/formats/vineyard/vineyard.h"
#include "ui/features/export_choices.h"
#include "ui/features/feature.h"
#include "ui/features/vineyard/address_box.h"
#include "ui/features/vineyard/connect_dialog.h"
#include "ui/features/vineyard/put_dialog.h"

#include <QAction>

namespace tg::ui {

void installVineyard(Workbench& workbench) {
    const auto addAction = [&](Workbench::Menu menu, const char* name, const QString& text) {
        auto* action = new QAction(text, &workbench);
        action->setObjectName(name);
        action->setIconText(QString(text).remove(u'&'));
        workbench.addMenuAction(menu, action);
        return action;
    };
    QAction* connect =
        addAction(Workbench::Menu::Open, "connectToVineyard", QObject::tr("Connect to &Vineyard…"));
    connect->setShortcut(QKeySequence("Ctrl+K"));
    QObject::connect(connect, &QAction::triggered, &workbench,
                     [&] { (new ConnectDialog(workbench))->open(); });

    QAction* put =
        addAction(Workbench::Menu::Export, "exportToVineyard", QObject::tr("Export to Vine&yard…"));
    put->setEnabled(false);
    QObject::connect(&workbench, &Workbench::shownChanged, put,
                     [&workbench, put] { put->setEnabled(workbench.shown().array != nullptr); });
    QObject::connect(put, &QAction::triggered, &workbench, [&] { askWhatToExport<PutDialog>(workbench); });

    QObject::connect(&workbench.sources(), &OpenSources::settled, &workbench, [&](const Location& location) {
        const OpenSource* opened = workbench.sources().find(location);
        if (opened && opened->source && schemeOf(location) == &vineyard::scheme)
            AddressBox::remember(location);
    });
}

} // namespace tg::ui
