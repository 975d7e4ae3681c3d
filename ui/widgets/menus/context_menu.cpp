#include "ui/widgets/menus/context_menu.h"

#include "core/text/csv_text.h"
#include "ui/support/text.h"
#include "ui/widgets/cell_text.h"

#include <QAbstractItemView>
#include <QApplication>
#include <QClipboard>
#include <QContextMenuEvent>
#include <QToolTip>

namespace tg::ui {
namespace {

/// The widget that gets the mouse.
QWidget& surfaceOf(QWidget& widget) {
    const auto* area = qobject_cast<QAbstractScrollArea*>(&widget);
    return area ? *area->viewport() : widget;
}

QString exactTextOf(const QModelIndex& cell) {
    const QVariant exact = cell.data(Qt::EditRole);
    return (exact.isValid() ? exact : cell.data()).toString();
}

} // namespace

class ContextMenu::Provider : public QObject {
public:
    Provider(QWidget& widget, Filler fill) : QObject(&widget), m_widget(widget), m_fill(std::move(fill)) {
        widget.installEventFilter(this);
        surfaceOf(widget).installEventFilter(this);
    }

protected:
    bool eventFilter(QObject* watched, QEvent* event) override {
        if (event->type() != QEvent::ContextMenu)
            return false;
        const auto* request = static_cast<QContextMenuEvent*>(event);
        const bool isByMouse = request->reason() == QContextMenuEvent::Mouse;
        const QWidget& surface = surfaceOf(m_widget);
        // A click on a header or a scroll bar is on no cell.
        if (isByMouse && watched != &surface)
            return false;
        auto* menu = new ContextMenu(m_widget, isByMouse ? std::optional(request->pos()) : std::nullopt);
        fill(*menu);
        event->accept();
        if (menu->isEmpty())
            delete menu;
        else
            menu->popup(isByMouse || !menu->m_place ? request->globalPos()
                                                    : surface.mapToGlobal(*menu->m_place));
        return true;
    }

private:
    void fill(ContextMenu& menu) const {
        for (const QWidget* widget = &m_widget; widget; widget = widget->parentWidget()) {
            for (const QObject* child : QObjectList(widget->children())) {
                if (const auto* provider = dynamic_cast<const Provider*>(child);
                    provider && !menu.m_isFinished) {
                    provider->m_fill(menu);
                    menu.addSeparator();
                }
            }
        }
        menu.addActions(menu.m_last);
    }

    QWidget& m_widget;
    Filler m_fill;
};

ContextMenu::ContextMenu(QWidget& origin, const std::optional<QPoint>& point)
    : QMenu(&origin), m_point(point) {
    setObjectName("contextMenu");
    setAttribute(Qt::WA_DeleteOnClose);
}

void ContextMenu::offer(QWidget& widget, Filler fill) {
    new Provider(widget, std::move(fill));
}

void ContextMenu::offerForRows(QAbstractItemView& list,
                               std::function<void(ContextMenu&, const QModelIndex&)> fill) {
    offer(list, [&list, fill = std::move(fill)](ContextMenu& menu) {
        if (&menu.origin() != &list)
            return;
        const QModelIndex cell = menu.point() ? list.indexAt(*menu.point()) : list.currentIndex();
        if (!cell.isValid())
            return;
        if (const QRect seen = list.visualRect(cell) & list.viewport()->rect(); !seen.isEmpty())
            menu.openAt(seen.center());
        fill(menu, cell);
    });
}

QWidget& ContextMenu::mainWindow() const {
    QWidget* outermost = parentWidget();
    while (outermost->parentWidget())
        outermost = outermost->parentWidget();
    return *outermost;
}

QAction* ContextMenu::command(const char* name) const {
    return mainWindow().findChild<QAction*>(name);
}

void ContextMenu::addCommands(std::initializer_list<const char*> names) {
    for (const char* name : names) {
        if (QAction* action = command(name); action && action->isEnabled())
            addAction(action);
    }
}

QAction* ContextMenu::addCopy(const QString& text, const QString& copied) {
    return addAction(text, [copied] { QApplication::clipboard()->setText(copied); });
}

QAction* ContextMenu::addCopy(const QString& text, JobRunner& jobs, const ArrayPtr& array,
                              const PlaneSpec& plane, const CellRect& cells) {
    return addAction(text, [=, this, &jobs] {
        jobs.start(
            {Priority::OnScreen, tr("Copying")},
            [=](Job& job) { return QString::fromStdString(cellsAsText(*array, plane, cells, job)); },
            [place = pos()](const Result<QString>& values) {
                if (values)
                    QApplication::clipboard()->setText(*values);
                else
                    QToolTip::showText(place, plainToolTip(sentenceOf(values.error())));
            });
    });
}

void ContextMenu::addCopies(const QModelIndex& cell) {
    if (const QString value = exactTextOf(cell); !value.isEmpty())
        addCopy(tr("Copy Value"), value);
    QStringList row;
    for (int column = 0; column < cell.model()->columnCount(cell.parent()); ++column) {
        const QString text = exactTextOf(cell.siblingAtColumn(column));
        bool isNumber = false;
        text.toDouble(&isNumber);
        row << (isNumber ? text : QString::fromStdString(csvCell(text.toStdString(), '\t')));
    }
    addCopy(tr("Copy Row"), row.join(u'\t'));
}

void ContextMenu::addLast(const QString& text, const std::function<void()>& act) {
    m_last << new QAction(text, this);
    connect(m_last.back(), &QAction::triggered, &origin(), act);
}

} // namespace tg::ui
