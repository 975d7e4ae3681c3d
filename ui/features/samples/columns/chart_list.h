#pragma once

#include "ui/features/samples/columns/chart_painter.h"

#include <QWidget>

namespace tg::ui {

/// The histograms of some columns, one above the other, in which the user chooses bars. It is one widget,
/// made to lie in a scroll area, and draws and reads only what is in sight.
class ChartList : public QWidget {
    Q_OBJECT

public:
    explicit ChartList(Workbench& workbench);

    /// Of the session's content. If they are only being read again, it `keepsRoom` for them.
    void setColumns(std::vector<ChartedColumn> columns, bool keepsRoom = false);

    const std::vector<ChartedColumn>& columns() const { return m_columns; }
    ColumnChart chartAt(int row) const { return m_loader.chartOf(m_columns[row]); }
    /// What stands in the place of a chart that has no bars.
    QString messageAt(int row) const;
    BarSet chosenAt(int row) const;
    ChartPainter painterAt(int row) const;
    /// Scrolls to it.
    void reveal(int row);

    QVariant inputMethodQuery(Qt::InputMethodQuery query) const override;

protected:
    bool event(QEvent* event) override;
    void paintEvent(QPaintEvent* event) override;
    void mousePressEvent(QMouseEvent* event) override;
    void mouseMoveEvent(QMouseEvent* event) override;
    void mouseReleaseEvent(QMouseEvent* event) override;
    void keyPressEvent(QKeyEvent* event) override;

private:
    /// Either is -1 if there is none.
    struct Spot {
        int row = -1;
        int bar = -1;
        bool operator==(const Spot&) const = default;
    };
    struct Drag {
        Spot start;
        /// The bars that stay chosen beside the dragged ones.
        BarSet kept = 0;
        /// What is chosen if the button is let go where it was pressed.
        std::optional<BarSet> ifClicked;
    };
    /// Finding the bars of a condition is too slow to repeat at each paint.
    struct Chosen {
        std::string condition;
        std::weak_ptr<const ColumnBins> bins;
        BarSet bars = 0;
    };

    QRect placeOf(int row) const;
    /// The first, and one past the last.
    std::pair<int, int> rowsIn(const QRect& area) const;
    std::vector<ChartedColumn> columnsInSight() const;
    int barCount(int row) const;
    Spot spotAt(const QPoint& point) const;
    /// Null if the column has none.
    const std::string* conditionAt(int row) const;
    ChartPainter::Marks marksAt(int row, const ColumnChart& chart) const;
    QString describe(const Spot& spot) const;
    /// What a click on a bar that is not dragged leaves chosen.
    BarSet afterClick(const Spot& spot, Qt::KeyboardModifiers modifiers) const;
    void choose(int row, BarSet bars);
    void askFor(int row);
    void goTo(const Spot& spot);

    SampleSession& m_session;
    std::vector<ChartedColumn> m_columns;
    ChartLoader m_loader;
    mutable std::map<std::string, Chosen> m_chosen;
    /// The name of a column whose bars no filter can tell apart, and why.
    std::optional<std::pair<std::string, QString>> m_refusal;
    Spot m_hovered;
    Spot m_cursor{0, 0};
    /// The bar from which Shift extends.
    int m_origin = 0;
    bool m_showsCursor = false;
    std::optional<Drag> m_drag;
};

} // namespace tg::ui
