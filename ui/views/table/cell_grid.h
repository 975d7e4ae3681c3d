#pragma once

#include "ui/views/table/cell_model.h"

#include <QTableView>
#include <QTimer>

namespace tg::ui {

class ColumnHeader;
class LongScrollBar;

/// Scrolls and selects over a whole plane, of which its model holds only a window. All its positions are
/// those of the plane. Where the rows are samples, the owner keeps a selection of rows, which may be
/// scattered.
class CellGrid : public QTableView {
    Q_OBJECT

public:
    explicit CellGrid(CellModel& model);

    /// A new widget that holds the grid and its scroll bars.
    QWidget* withScrollBars();
    void showPlane(const ArrayPtr& array, const PlaneSpec& spec, RowListing listing, bool keepsValues);

    CellRect inSight() const;
    /// These two are empty if there are none.
    const CellRect& selectedCells() const { return m_selection; }
    const CellRect& currentCell() const { return m_current; }
    /// Selects one cell, and brings it into sight.
    void goTo(int64_t row, int64_t column, ScrollHint hint = EnsureVisible);
    /// For a menu about that cell: makes it the current one, and selects it unless it is selected.
    void pointAt(int64_t row, int64_t column);
    void selectAll() override;
    /// These three are not the user's doing, so they choose no rows.
    void placeCells(const CellRect& current, const CellRect& selection);
    void scrollToCorner(int64_t row, int64_t column);
    /// That of the current cell.
    void revealRow();

    const ColumnHeader& columnHeader() const { return *m_header; }
    /// Forgets the widths of the columns.
    void resetWidths();
    /// A column never shrinks, and one that the user has sized stays so.
    void widen(int64_t column, int width);
    void widenAll(int width);

Q_SIGNALS:
    void sightChanged();
    void currentCellChanged();
    void currentCellOpened();
    void selectedCellsChanged();
    /// The user has selected cells in these rows. With `amends`, they add to the rows that were selected at
    /// `amendingBegan`, or are taken from those.
    void rowsChosen(int64_t first, int64_t count, bool amends);
    void amendingBegan(bool removes);
    /// The user has moved the current cell, and left the selection.
    void rowVisited();
    void headingClicked(int64_t column);

protected:
    void keyPressEvent(QKeyEvent* event) override;
    void mousePressEvent(QMouseEvent* event) override;
    void mouseDoubleClickEvent(QMouseEvent* event) override;
    void mouseMoveEvent(QMouseEvent* event) override;
    void mouseReleaseEvent(QMouseEvent* event) override;
    void focusInEvent(QFocusEvent* event) override;
    void updateGeometries() override;
    void currentChanged(const QModelIndex& current, const QModelIndex& previous) override;
    void selectionChanged(const QItemSelection& selected, const QItemSelection& deselected) override;

private:
    struct Width {
        int pixels = 0;
        bool isChosen = false;
    };

    void connectHeaders();
    void scrollToFirst(Qt::Orientation orientation, int64_t first);
    int64_t firstInSight(Qt::Orientation orientation) const;
    void followScroll();
    void showBars();
    void applyWidths(const std::function<void()>& resize);
    void reveal(ScrollHint hint);
    /// With `extends`, the selection runs from where it began.
    void moveTo(int64_t row, int64_t column, bool extends);
    void selectSection(Qt::Orientation orientation, int section, bool extends);
    /// Of a click or drag that starts in this row.
    void beginGesture(int64_t row, Qt::KeyboardModifiers modifiers);
    /// Gives whether the key is one of those for samples.
    bool takesSampleKey(const QKeyEvent& event);
    void choose(const CellRect& current, const CellRect& cells);
    void setCells(const CellRect& current, const CellRect& selection);
    void showCells();
    void dragTo(QPoint point);

    CellModel& m_model;
    ColumnHeader* m_header;
    LongScrollBar* m_rowBar;
    LongScrollBar* m_columnBar;
    CellRect m_anchor;
    CellRect m_current;
    CellRect m_selection;
    /// What the gesture under way has chosen so far, and whether it amends the rows.
    std::optional<CellRect> m_chosen;
    bool m_isAmending = false;
    std::map<int64_t, Width> m_widths;
    /// The axis, start and step of the columns to which those belong.
    std::array<int64_t, 3> m_measured{};
    /// The current cell was brought into sight, and is to stay there as columns grow.
    bool m_keepsCurrentInSight = false;
    /// What Qt reports meanwhile is our own doing.
    bool m_isAdjusting = false;
    std::optional<QPoint> m_dragPoint;
    QTimer m_dragScroll;
};

} // namespace tg::ui
