#include "ui/views/table/cell_model.h"

#include "ui/support/text.h"
#include "ui/widgets/cell_text.h"
#include "ui/widgets/theme.h"

#include <QApplication>

namespace tg::ui {

void CellModel::setPage(const ArrayPtr& array, const PlaneSpec& spec, const CellRect& page) {
    // The next frame of the same plane keeps the scroll position and the selection.
    const bool isSameGrid = page == m_page && spec.along(spec.rowAxis) == m_spec.along(m_spec.rowAxis) &&
                            spec.along(spec.columnAxis) == m_spec.along(m_spec.columnAxis) &&
                            spec.rowAxis == m_spec.rowAxis && spec.columnAxis == m_spec.columnAxis;
    if (!isSameGrid)
        beginResetModel();
    const bool isNewArray = std::exchange(m_array, array) != array;
    m_spec = spec;
    m_page = page;
    m_held = {};
    m_values = {};
    if (isSameGrid)
        announceValues();
    else
        endResetModel();
    if (isSameGrid && isNewArray && !page.isEmpty()) {
        Q_EMIT headerDataChanged(Qt::Horizontal, 0, columnCount() - 1);
        Q_EMIT headerDataChanged(Qt::Vertical, 0, rowCount() - 1);
    }
}

void CellModel::setRulers(const Ruler& rows, const Ruler& columns) {
    if (std::exchange(m_rows, rows) != rows && !m_page.isEmpty())
        Q_EMIT headerDataChanged(Qt::Vertical, 0, rowCount() - 1);
    if (std::exchange(m_columns, columns) != columns && !m_page.isEmpty())
        Q_EMIT headerDataChanged(Qt::Horizontal, 0, columnCount() - 1);
}

QString CellModel::heading(Qt::Orientation orientation, int64_t position) const {
    const Ruler& ruler = orientation == Qt::Vertical ? m_rows : m_columns;
    const int axis = orientation == Qt::Vertical ? m_spec.rowAxis : m_spec.columnAxis;
    return ruler.showsIndices() ? headingOf(*m_array, m_spec, axis, position) : ruler.labelAt(position);
}

void CellModel::setValues(const CellRect& cells, Cells values) {
    m_held = cells;
    m_values = std::move(values);
    announceValues();
}

void CellModel::announceValues() {
    if (!m_page.isEmpty())
        Q_EMIT dataChanged(index(0, 0), index(rowCount() - 1, columnCount() - 1));
}

bool CellModel::holds(const CellRect& cells) const {
    return m_held.contains(cells.row, cells.column) &&
           m_held.contains(cells.row + cells.rows - 1, cells.column + cells.columns - 1);
}

int CellModel::rowCount(const QModelIndex& parent) const {
    return parent.isValid() ? 0 : static_cast<int>(m_page.rows);
}

int CellModel::columnCount(const QModelIndex& parent) const {
    return parent.isValid() ? 0 : static_cast<int>(m_page.columns);
}

QVariant CellModel::data(const QModelIndex& index, int role) const {
    const int64_t row = m_page.row + index.row();
    const int64_t column = m_page.column + index.column();
    if (!index.isValid() || !m_held.contains(row, column))
        return {};
    const int64_t position = m_spec.positionIn(m_values.shape(), row - m_held.row, column - m_held.column);
    const DTypeKind kind = dtypeKind(m_values.dtypeAt(position));
    const bool isString = kind == DTypeKind::String;
    if (role == Qt::TextAlignmentRole)
        return static_cast<int>(Qt::AlignVCenter | (isString ? Qt::AlignLeft : Qt::AlignRight));
    if (role != Qt::DisplayRole && role != Qt::ToolTipRole && role != Qt::ForegroundRole)
        return {};

    constexpr size_t longest = 2000;
    if (m_values.isMissing(position))
        return role == Qt::ToolTipRole ? tr("missing") : QVariant();
    const std::string value = m_values.textAt(position);
    size_t length = std::min(value.size(), longest);
    while (length < value.size() && length > longest - 3 && (value[length] & 0xc0) == 0x80)
        --length; // Not in the middle of a character.
    const QString text =
        shownText(std::string_view(value).substr(0, length)) + (length < value.size() ? "…" : "");
    if (role == Qt::ForegroundRole) {
        if (isMasked(*m_array, m_values, position))
            return QApplication::palette().color(QPalette::PlaceholderText);
        const bool isOdd = kind == DTypeKind::Time ? text == u"NaT" : !isString && text.contains(u'n');
        return isOdd ? errorColour(QApplication::palette()) : QVariant();
    }
    return role == Qt::DisplayRole ? text : plainToolTip(text);
}

QVariant CellModel::headerData(int section, Qt::Orientation orientation, int role) const {
    const bool isRow = orientation == Qt::Vertical;
    const int axis = isRow ? m_spec.rowAxis : m_spec.columnAxis;
    if (!m_array || section < 0 || section >= (isRow ? rowCount() : columnCount()))
        return {};
    const int64_t position = (isRow ? m_page.row : m_page.column) + section;
    const Table::Column* column = columnAt(*m_array, m_spec, axis, position);
    const Array* field = column ? column->values.get() : nullptr;
    if (role == Qt::TextAlignmentRole)
        return static_cast<int>(Qt::AlignVCenter |
                                (field && field->dtype == DType::String ? Qt::AlignLeft : Qt::AlignRight));
    if (role == Qt::ToolTipRole && field)
        return plainToolTip(shownText(field->name + ": " + field->typeName()));
    if (const Ruler& ruler = isRow ? m_rows : m_columns; role == Qt::ToolTipRole && ruler.shown())
        return plainToolTip(
            tr("%1, at index %2")
                .arg(ruler.labelWithUnitAt(position), QString::number(ruler.range.at(position))));
    if (role != Qt::DisplayRole)
        return {};
    return axis == noAxis && !isRow ? tr("value") : heading(orientation, position);
}

} // namespace tg::ui
