#pragma once

#include <QMenu>
#include <QModelIndex>

#include <functional>
#include <memory>
#include <optional>

class QAbstractItemView;

namespace tg {
struct Array;
struct CellRect;
struct PlaneSpec;
} // namespace tg

namespace tg::ui {

class JobRunner;

/// The menu of a right click or the Menu key. The widget that was clicked fills it first, and then each that
/// lies around it. What is on show may change while it is open, so an entry keeps copies of what it acts on.
class ContextMenu : public QMenu {
public:
    using Filler = std::function<void(ContextMenu&)>;

    static void offer(QWidget& widget, Filler fill);
    /// The same for the cell under the pointer, or else for the current one. Not for the header or empty
    /// room.
    static void offerForRows(QAbstractItemView& list,
                             std::function<void(ContextMenu&, const QModelIndex&)> fill);

    /// The widget that was asked for the menu, and the window of which it is a part, even in a floating
    /// panel.
    QWidget& origin() const { return *parentWidget(); }
    QWidget& mainWindow() const;
    /// The pointer's place in that widget, or in its viewport. Nothing if a key opened the menu.
    const std::optional<QPoint>& point() const { return m_point; }
    /// Where it opens if a key opened it, in the same terms.
    void openAt(const QPoint& place) { m_place = place; }

    /// Those of the window's actions, by their object names, that are enabled.
    void addCommands(std::initializer_list<const char*> names);
    /// Null if there is no such.
    QAction* command(const char* name) const;
    QAction* addCopy(const QString& text, const QString& copied);
    /// They are read once it is chosen, and copied as for a spreadsheet.
    QAction* addCopy(const QString& text, JobRunner& jobs, const std::shared_ptr<const Array>& array,
                     const PlaneSpec& plane, const CellRect& cells);
    /// Copy Value and Copy Row, with a model's exact text: that of `Qt::EditRole`, or else what it shows.
    void addCopies(const QModelIndex& cell);
    /// After all that the widgets around this one add.
    void addLast(const QString& text, const std::function<void()>& act);
    /// The widgets around this one add nothing.
    void finish() { m_isFinished = true; }

private:
    class Provider;

    ContextMenu(QWidget& origin, const std::optional<QPoint>& point);

    std::optional<QPoint> m_point;
    std::optional<QPoint> m_place;
    QList<QAction*> m_last;
    bool m_isFinished = false;
};

} // namespace tg::ui
