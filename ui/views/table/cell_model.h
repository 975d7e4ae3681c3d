#pragma once

#include "core/render/plane.h"

#include <QAbstractTableModel>

namespace tg::ui {

/// One page of a plane, as exact text. It holds the values of a few screens, and never reads.
class CellModel : public QAbstractTableModel {
public:
    /// Forgets the values. Headers give the indices of the original array, or its fields' names.
    void setPage(const ArrayPtr& array, const PlaneSpec& spec, const CellRect& page);
    /// `values` were read from `spec().boxOf(cells)`.
    void setValues(const CellRect& cells, Block values);

    const PlaneSpec& spec() const { return m_spec; }
    const CellRect& page() const { return m_page; }
    bool holds(const CellRect& cells) const;

    int rowCount(const QModelIndex& parent = {}) const override;
    int columnCount(const QModelIndex& parent = {}) const override;
    QVariant data(const QModelIndex& index, int role) const override;
    QVariant headerData(int section, Qt::Orientation orientation, int role) const override;

private:
    void announceValues();
    /// That of the cell's field, in a table of records.
    DTypeKind kindAt(int64_t row, int64_t column) const;

    ArrayPtr m_array;
    PlaneSpec m_spec;
    CellRect m_page;
    CellRect m_held;
    Block m_values;
};

} // namespace tg::ui
