#include "ui/features/navigation/shortcut_list.h"

#include <QBoxLayout>
#include <QDialog>
#include <QHeaderView>
#include <QMainWindow>
#include <QMenuBar>
#include <QTreeWidget>

namespace tg::ui {
namespace {

QTreeWidgetItem* addSection(QTreeWidget& list, const QString& title) {
    auto* section = new QTreeWidgetItem(&list, {title});
    QFont bold = list.font();
    bold.setBold(true);
    section->setFont(0, bold);
    return section;
}

void addActions(QTreeWidgetItem& section, const QMenu& menu) {
    for (const QAction* action : menu.actions()) {
        QStringList keys;
        for (const QKeySequence& key : action->shortcuts())
            keys << key.toString(QKeySequence::NativeText);
        if (action->menu())
            addActions(section, *action->menu());
        else if (!keys.isEmpty())
            section.addChild(
                new QTreeWidgetItem({action->text().remove(u'&'), keys.join(QObject::tr(" or "))}));
    }
}

} // namespace

void showShortcutList(QMainWindow& window) {
    auto* list = new QTreeWidget;
    list->setObjectName("shortcuts");
    list->setAccessibleName(QObject::tr("Shortcuts"));
    list->setColumnCount(2);
    list->setHeaderHidden(true);
    list->setRootIsDecorated(false);
    for (const QAction* title : window.menuBar()->actions())
        addActions(*addSection(*list, title->text().remove(u'&')), *title->menu());
    QTreeWidgetItem* plot = addSection(*list, QObject::tr("In a plot"));
    for (const QStringList& row : {
             QStringList{QObject::tr("Zoom"), QObject::tr("Wheel, double click, + and −")},
             QStringList{QObject::tr("Zoom to fit"), QObject::tr("0, Home, or a second double click")},
             QStringList{QObject::tr("Context menu"), QObject::tr("Right click, Menu or Shift+F10")},
             QStringList{QObject::tr("Move the cursor"), QObject::tr("Arrows; with Ctrl, further")},
             QStringList{QObject::tr("Select"), QObject::tr("Shift+drag, Shift+arrows or Ctrl+A")},
             QStringList{QObject::tr("Zoom a montage"), QObject::tr("Ctrl+wheel, + and −")},
             QStringList{QObject::tr("Open a tile"), QObject::tr("Click, or arrows and Enter")},
             QStringList{QObject::tr("Open a picture of the gallery"), QObject::tr("Double click or Enter")},
             QStringList{QObject::tr("Clear the selection and the mark"), QObject::tr("Esc")},
         })
        plot->addChild(new QTreeWidgetItem(row));
    QTreeWidgetItem* popup = addSection(*list, QObject::tr("In the list of tags or classes"));
    popup->addChild(new QTreeWidgetItem({QObject::tr("Choose"), QObject::tr("Type, or arrows; then Enter")}));
    list->expandAll();
    list->header()->setSectionResizeMode(QHeaderView::ResizeToContents);

    auto* dialog = new QDialog(&window);
    dialog->setAttribute(Qt::WA_DeleteOnClose);
    dialog->setWindowTitle(QObject::tr("Shortcuts"));
    (new QVBoxLayout(dialog))->addWidget(list);
    dialog->resize(560, std::min(760, window.height() - 40));
    dialog->show();
}

} // namespace tg::ui
