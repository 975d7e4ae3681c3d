#pragma once

#include "ui/features/scan/overview_cells.h"
#include "ui/features/scan/scans.h"

#include <QAbstractTableModel>

namespace tg::ui {

/// A row for each array of a scan that passes the filter. It sorts by itself, as a proxy takes seconds for
/// 100,000 rows.
class OverviewModel : public QAbstractTableModel {
    Q_OBJECT

public:
    /// Of the rows that pass.
    struct Tally {
        Totals totals;
        int64_t read = 0;
        int64_t notFinite = 0;
        int64_t failed = 0;
    };

    const ScanPtr& scan() const { return m_scan; }
    void setScan(ScanPtr scan);
    /// As in the tree: a name must contain the text, in any case.
    void setFilter(const std::string& text);
    const std::string& filter() const { return m_filter; }
    /// Takes in what the scan has found since the last time.
    void catchUp();

    const Tally& tally() const { return m_tally; }
    /// The scan's rows, from the top of the table down.
    const std::vector<size_t>& order() const { return m_order; }
    OverviewRow rowAt(int row) const { return scanRow(m_order[row]); }
    QModelIndex indexOf(const std::string& name) const;

    int rowCount(const QModelIndex& parent = {}) const override;
    int columnCount(const QModelIndex& parent = {}) const override;
    QVariant data(const QModelIndex& index, int role) const override;
    QVariant headerData(int section, Qt::Orientation orientation, int role) const override;
    /// A negative column is the order of the source. Empty cells come last either way.
    void sort(int column, Qt::SortOrder order) override;

private:
    OverviewRow scanRow(size_t row) const { return {*m_scan->arrays()[row], m_findings[row].get()}; }
    std::vector<size_t> sortedRows() const;
    void rebuild();
    void count(size_t row);

    ScanPtr m_scan;
    size_t m_cursor = 0;
    std::vector<FindingsPtr> m_findings;
    std::string m_filter;
    std::vector<bool> m_passes;
    std::vector<size_t> m_order;
    Tally m_tally;
    int m_sortColumn = -1;
    Qt::SortOrder m_sortOrder = Qt::AscendingOrder;
};

} // namespace tg::ui
