#pragma once

#include "ui/features/compare/comparer.h"

#include <QAbstractTableModel>

namespace tg::ui {

/// A row for each pair, whose figures come as they are found. It sorts by itself, as a proxy would
/// take seconds over 100,000 rows.
class DiffModel : public QAbstractTableModel {
    Q_OBJECT

public:
    enum Column {
        Name,
        Status,
        Differing,
        Share,
        MaxAbsolute,
        MaxRelative,
        Rmse,
        RelativeL2,
        Cosine,
        Remark,
        ColumnCount
    };

    explicit DiffModel(const Comparer& comparer);

    int rowCount(const QModelIndex& parent = {}) const override;
    int columnCount(const QModelIndex& parent = {}) const override;
    QVariant data(const QModelIndex& index, int role) const override;
    QVariant headerData(int section, Qt::Orientation orientation, int role) const override;
    void sort(int column, Qt::SortOrder order) override;

    const ArrayPair& pairAt(int row) const { return m_pairing->pairs[m_order[row]]; }
    int rowOf(size_t pair) const;
    const std::vector<int>& order() const { return m_order; }

private:
    /// NaN where there is none.
    double figureOf(int pair, int column) const;
    QString textOf(int pair, int column, bool inFull) const;
    void arrange();

    const Comparer& m_comparer;
    std::shared_ptr<const Pairing> m_pairing;
    std::vector<int> m_order; ///< The pair in each row.
    size_t m_known = 0;       ///< How many results the views have been told of.
    int m_sortColumn = -1;
    Qt::SortOrder m_sortOrder = Qt::AscendingOrder;
};

} // namespace tg::ui
