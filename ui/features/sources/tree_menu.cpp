#include "ui/features/sources/tree_menu.h"

#include "ui/features/sources/source_tree.h"
#include "ui/features/workbench.h"
#include "ui/widgets/labels.h"
#include "ui/widgets/menus/context_menu.h"

namespace tg::ui {
namespace {

void addArrayEntries(ContextMenu& menu, Workbench& workbench, const TreeItem& row) {
    // The window's commands are about the array on show.
    if (workbench.shown().array != row.array)
        workbench.navigator().showArray(row);
    const std::vector<ArrayRef> selected = workbench.selectedRows();
    if (selected.size() < 2 || std::ranges::count(selected, row.array, &ArrayRef::array) == 0) {
        menu.addCopy(QObject::tr("Copy Name"), QString::fromStdString(row.array->name));
        return menu.addCommands({"copyAsPython", "export", "compareArray"});
    }
    QStringList names;
    for (const ArrayRef& each : selected)
        names << QString::fromStdString(each.array->name);
    menu.addCopy(QObject::tr("Copy Names"), names.join(u'\n'));
    menu.addCommands({"export", "plotSelected"});
}

void addSourceEntries(ContextMenu& menu, Workbench& workbench, const Location& location) {
    OpenSources& sources = workbench.sources();
    std::vector<Location> others;
    QMenu* comparing = nullptr;
    for (const OpenSource& open : sources.all()) {
        if (open.location == location)
            continue;
        others.push_back(open.location);
        comparing = comparing ? comparing : menu.addMenu(QObject::tr("Compare Source With"));
        comparing->addAction(shortActionText(open.title(), menu.fontMetrics()), &workbench,
                             [&workbench, location, other = open.location] {
                                 Q_EMIT workbench.compareWanted(location, other, {});
                             });
    }
    if (!location.isBuiltIn())
        menu.addCopy(location.isPath() ? QObject::tr("Copy Path") : QObject::tr("Copy Address"),
                     QString::fromStdString(location.stored()));
    menu.addAction(QObject::tr("Reload Source"), &sources, [&sources, location] {
        if (sources.find(location))
            sources.open(location);
    });
    menu.addAction(QObject::tr("Close Source"), &sources, [&sources, location] { sources.close(location); });
    if (!others.empty())
        menu.addAction(QObject::tr("Close Other Sources"), &sources, [&sources, others] {
            for (const Location& other : others)
                sources.close(other);
        });
}

} // namespace

void offerTreeMenu(SourceTree& tree, const SourceTreeModel& model) {
    ContextMenu::offerForRows(tree, [&tree, &model](ContextMenu& menu, const QModelIndex& cell) {
        auto& workbench = static_cast<Workbench&>(menu.mainWindow());
        const TreeItem row = model.shownAt(cell);
        const QPersistentModelIndex group = cell.siblingAtColumn(0);
        if (row.array) {
            addArrayEntries(menu, workbench, row);
        } else if (!row.group.empty()) {
            menu.addCopy(QObject::tr("Copy Name"), QString::fromStdString(row.group));
            menu.addCommands({"export"});
        }
        menu.addSeparator();
        if (!row.location.isEmpty())
            addSourceEntries(menu, workbench, row.location);
        if (group.isValid() && model.hasChildren(group))
            menu.addLast(QObject::tr("Expand All Below"), [&tree, group] {
                if (group.isValid())
                    tree.expandBelow(group);
            });
    });
    ContextMenu::offer(tree, [&tree, &model](ContextMenu& menu) {
        if (menu.isEmpty())
            menu.addCommands({"open"});
        if (model.rowCount() == 0)
            return;
        menu.addLast(QObject::tr("Expand All"), [&tree] { tree.expandBelow(); });
        menu.addLast(QObject::tr("Collapse All"), [&tree] { tree.collapseGroups(); });
    });
}

} // namespace tg::ui
