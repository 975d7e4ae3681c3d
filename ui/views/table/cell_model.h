#pragma once

#include "core/engine/cells.h"
#include "core/render/plane.h"

#include "ui/state/ruler.h"
#include <QAbstractTableModel>

namespace tg::ui {

/// One page of a plane, as exact text. It holds the values of a few screens, and never reads.
class CellModel : public QAbstractTableModel {
public:
    /// Forgets the values. Headers give the indices of the original array, or its columns' names.
    void setPage(const ArrayPtr& array, const PlaneSpec& spec, const CellRect& page);
    /// `values` were read from `spec().boxOf(cells)`.
    void setValues(const CellRect& cells, Cells values);

    /// Puts coordinates in the headers, where these show them.
    void setRulers(const Ruler& rows, const Ruler& columns);
    /// Of a position in the plane.
    QString heading(Qt::Orientation orientation, int64_t position) const;
    const PlaneSpec& spec() const { return m_spec; }
    const CellRect& page() const { return m_page; }
    bool holds(const CellRect& cells) const;

    int rowCount(const QModelIndex& parent = {}) const override;
    int columnCount(const QModelIndex& parent = {}) const override;
    QVariant data(const QModelIndex& index, int role) const override;
    QVariant headerData(int section, Qt::Orientation orientation, int role) const override;

private:
    void announceValues();

    ArrayPtr m_array;
    PlaneSpec m_spec;
    CellRect m_page;
    CellRect m_held;
    Cells m_values;
    Ruler m_rows;
    Ruler m_columns;
};

} // namespace tg::ui
