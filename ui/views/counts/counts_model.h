#pragma once

#include "core/analysis/classes/class_counts.h"

#include <QAbstractTableModel>

namespace tg::ui {

/// A row for each class, and a last one for the missing values if there are any.
class CountsModel : public QAbstractTableModel {
    Q_OBJECT

public:
    enum Column { Label, Count, Share, Bar, ColumnCount };
    /// `BarRole` is a count as a fraction of the largest.
    enum Role { SortRole = Qt::UserRole, BarRole };

    void setCounts(ClassCounts counts, Categories names);

    int rowCount(const QModelIndex& parent = {}) const override;
    int columnCount(const QModelIndex& parent = {}) const override;
    QVariant data(const QModelIndex& index, int role) const override;
    QVariant headerData(int section, Qt::Orientation orientation, int role) const override;

private:
    QString labelOf(int row) const;

    ClassCounts m_counts;
    Categories m_names;
    int64_t m_largest = 1;
};

} // namespace tg::ui
