#pragma once

#include "ui/features/compare/diff_model.h"
#include "ui/features/workbench.h"

class QTableView;

namespace tg::ui {

/// The table of how the pairs differ. Choosing a row shows its pair, and the pair on show is marked.
class DiffTable : public QWidget {
    Q_OBJECT

public:
    DiffTable(Workbench& workbench, Comparer& comparer);

    /// Once there are pairs, shows `view` of A, or else the first pair that differs.
    void awaitPairs(const std::optional<ShowAs>& view);
    const std::vector<int>& rowOrder() const { return m_model.order(); }

private:
    void showPairing();
    void widenForIntegers();
    void showFirstChange();
    void markShown();
    void showPair(const ArrayPair& pair);

    Workbench& m_workbench;
    Comparer& m_comparer;
    DiffModel m_model;
    QTableView* m_table;
    bool m_isMarking = false;
    bool m_wantsPair = false;
    std::optional<ShowAs> m_wantedView;
    /// The array that was shown first, until a changed one takes its place or the user chooses another.
    ArrayPtr m_firstShown;
    /// How many results the columns have been widened for.
    size_t m_measured = 0;
};

} // namespace tg::ui
