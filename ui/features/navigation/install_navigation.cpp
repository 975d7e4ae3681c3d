#include "core/base/limits.h"
#include "core/io/http/credentials.h"
#include "ui/features/compare/compare_flags.h"
#include "ui/features/compare/compare_view.h"
#include "ui/features/feature.h"
#include "ui/features/navigation/go_to_box.h"
#include "ui/features/navigation/history_actions.h"
#include "ui/features/navigation/shortcut_list.h"
#include "ui/state/view_flags.h"

#include <QAction>
#include <QApplication>
#include <QClipboard>

namespace tg::ui {
namespace {

void copyAsCommand(Workbench& workbench) {
    const QString& location = workbench.shown().location;
    QStringList words{"tensorglass", QString::fromStdString(http::withoutSecrets(location.toStdString()))};
    for (const QString& file : workbench.nameFiles())
        words << "--names=" + OpenSources::normalised(file);
    bool isWhole = words[1] == location;
    if (const auto* view = qobject_cast<const CompareView*>(workbench.currentView())) {
        const QStringList comparison = argumentsFor(view->comparer());
        isWhole = isWhole && comparison.first().endsWith(view->comparer().request().sides[1].location);
        words << comparison;
    }
    const ShowRequest request = workbench.currentRequest();
    if (const auto& samples = request.display.samples; samples && samples->labels) {
        const std::string labels = samples->labels->location.toStdString();
        isWhole = isWhole && http::withoutSecrets(labels) == labels;
    }
    const QString line = shellLine(words + argumentsFor(request));
    // Linux usually takes 2 MiB of arguments and environment together.
    if (line.size() > MiB)
        return workbench.notify(
            QObject::tr("There are too many samples to list in a command; export them instead."), true);
    QApplication::clipboard()->setText(line);
    workbench.notify(isWhole ? QObject::tr("Copied the command that opens this view.")
                             : QObject::tr("Copied the command, without the URL's password or query."));
}

} // namespace

void installNavigation(Workbench& workbench) {
    const auto add = [&](Workbench::Menu menu, const QString& text, const char* keys, auto act) {
        auto* action = new QAction(text, &workbench);
        action->setShortcut(QKeySequence(keys));
        QObject::connect(action, &QAction::triggered, &workbench, act);
        workbench.addMenuAction(menu, action);
        return action;
    };
    new History(workbench);
    add(Workbench::Menu::Go, QObject::tr("Go to &Array…"), "Ctrl+P",
        [box = new GoToBox(workbench)] { box->open(); });
    add(Workbench::Menu::Help, QObject::tr("&Shortcuts"), "F1",
        [&workbench] { showShortcutList(workbench); });
    QAction* copy = add(Workbench::Menu::Export, QObject::tr("Copy as Co&mmand"), "Ctrl+Alt+C",
                        [&workbench] { copyAsCommand(workbench); });
    copy->setEnabled(false);
    QObject::connect(&workbench, &Workbench::shownChanged, copy,
                     [copy, &workbench] { copy->setEnabled(workbench.currentView() != nullptr); });
}

} // namespace tg::ui
