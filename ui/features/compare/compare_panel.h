#pragma once

#include "ui/features/compare/comparer.h"
#include "ui/features/workbench.h"

#include <QDockWidget>

class QBoxLayout;
class QLabel;

namespace tg::ui {

class CompareOptions;
class DiffTable;
class SideChooser;

/// What is compared with what, how far that has come, and the table of results.
class ComparePanel : public QDockWidget {
    Q_OBJECT

public:
    ComparePanel(Workbench& workbench, Comparer& comparer);

    /// Compares what is on show with another open source, or else asks for a file.
    void compareSources();
    /// Takes the array on show for A, and offers the arrays of B.
    void compareArray();
    /// Begins a comparison, and shows `view` of A once there are pairs.
    void reopen(const CompareRequest& request, const ShowAs& view);
    /// Gives it a button above the table.
    void offer(QAction* action);
    /// The number of the pair in each row of the table.
    const std::vector<int>& rowOrder() const;

private:
    QBoxLayout* sidesRow();
    void begin(const CompareRequest& request, const std::optional<ShowAs>& view = {});

    void takeOptions(const CompareRequest& request);
    void showProgress();
    /// The last opened source that is not on show. Empty if there is none.
    Location otherLocation() const;

    Workbench& m_workbench;
    Comparer& m_comparer;
    std::array<SideChooser*, 2> m_sides{};
    CompareOptions* m_options;
    DiffTable* m_table;
    QBoxLayout* m_summaryRow;
    QLabel* m_summary;
};

} // namespace tg::ui
