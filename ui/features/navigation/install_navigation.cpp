#include "ui/features/feature.h"
#include "ui/features/navigation/go_to_box.h"
#include "ui/features/navigation/history_actions.h"
#include "ui/features/navigation/shortcut_list.h"

#include <QAction>

namespace tg::ui {

void installNavigation(Workbench& workbench) {
    const auto add = [&](Workbench::Menu menu, const QString& text, const char* keys, auto act) {
        auto* action = new QAction(text, &workbench);
        action->setShortcut(QKeySequence(keys));
        QObject::connect(action, &QAction::triggered, &workbench, act);
        workbench.addMenuAction(menu, action);
        return action;
    };
    new HistoryActions(workbench);
    add(Workbench::Menu::Go, QObject::tr("Go to &Array or Command…"), "Ctrl+P",
        [box = new GoToBox(workbench)] { box->open(); })
        ->setObjectName("goToArray");
    add(Workbench::Menu::Help, QObject::tr("&Shortcuts"), "F1",
        [&workbench] { showShortcutList(workbench); });
}

} // namespace tg::ui
