#pragma once

#include "core/array/array.h"

#include <QAbstractTableModel>

namespace tg::ui {

/// A row for each stored entry: its index along each axis, then its value.
class EntriesModel : public QAbstractTableModel {
public:
    void setEntries(SparseEntries entries);
    Index indexAt(int row) const;

    int rowCount(const QModelIndex& parent = {}) const override;
    int columnCount(const QModelIndex& parent = {}) const override;
    QVariant data(const QModelIndex& index, int role) const override;
    QVariant headerData(int section, Qt::Orientation orientation, int role) const override;

private:
    int rank() const { return static_cast<int>(m_entries.indices.shape.back()); }

    SparseEntries m_entries;
};

} // namespace tg::ui
