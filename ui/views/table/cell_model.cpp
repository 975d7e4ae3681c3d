#include "ui/views/table/cell_model.h"

#include "ui/support/text.h"
#include "ui/views/table/figure_text.h"
#include "ui/widgets/cell_text.h"

namespace tg::ui {
namespace {

/// Whether its cells are single numbers, which line up on the right.
bool holdsNumbers(const Array& column, size_t rowAxes) {
    return column.dtype != DType::String && !column.items() && !column.categories && !column.problem() &&
           elementCount(Shape(column.shape.begin() + static_cast<int64_t>(rowAxes), column.shape.end())) == 1;
}

} // namespace

bool covers(const CellRect& outer, const CellRect& inner) {
    return outer.contains(inner.row, inner.column) &&
           outer.contains(inner.row + inner.rows - 1, inner.column + inner.columns - 1);
}

bool CellModel::setPlane(const ArrayPtr& array, const PlaneSpec& spec) {
    // The next frame of the same plane keeps the scroll position and the selection.
    const bool isSameGrid = array && m_array && spec.along(spec.rowAxis) == m_spec.along(m_spec.rowAxis) &&
                            spec.along(spec.columnAxis) == m_spec.along(m_spec.columnAxis) &&
                            spec.rowAxis == m_spec.rowAxis && spec.columnAxis == m_spec.columnAxis;
    if (!isSameGrid)
        beginResetModel();
    const bool isNewArray = std::exchange(m_array, array) != array;
    m_spec = spec;
    m_held = {};
    m_values = {};
    if (!isSameGrid) {
        const CellRect all = array ? spec.allCells() : CellRect{};
        m_window = {0, 0, std::min(all.rows, mostRows), std::min(all.columns, mostColumns)};
        endResetModel();
        return false;
    }
    announceValues();
    if (isNewArray) {
        announceHeader(Qt::Horizontal);
        announceHeader(Qt::Vertical);
    }
    return true;
}

void CellModel::moveWindow(int64_t row, int64_t column) {
    if (std::exchange(m_window.row, row) != row)
        announceHeader(Qt::Vertical);
    if (std::exchange(m_window.column, column) != column)
        announceHeader(Qt::Horizontal);
    announceValues();
}

void CellModel::setRulers(const Ruler& rows, const Ruler& columns) {
    if (std::exchange(m_rows, rows) != rows)
        announceHeader(Qt::Vertical);
    if (std::exchange(m_columns, columns) != columns)
        announceHeader(Qt::Horizontal);
}

QString CellModel::heading(Qt::Orientation orientation, int64_t position) const {
    const Ruler& ruler = orientation == Qt::Vertical ? m_rows : m_columns;
    const int axis = orientation == Qt::Vertical ? m_spec.rowAxis : m_spec.columnAxis;
    if (axis == noAxis && orientation == Qt::Horizontal)
        return tr("value");
    return ruler.showsIndices() ? headingOf(*m_array, m_spec, axis, position) : ruler.labelAt(position);
}

void CellModel::setValues(const CellRect& cells, std::vector<CellPreview> values) {
    m_held = cells;
    m_heldShape = shapeOf(m_spec.boxOf(cells));
    m_values = std::move(values);
    announceValues();
}

void CellModel::announceValues() {
    if (!m_window.isEmpty())
        Q_EMIT dataChanged(index(0, 0), index(rowCount() - 1, columnCount() - 1));
}

void CellModel::announceHeader(Qt::Orientation orientation) {
    if (!m_window.isEmpty())
        Q_EMIT headerDataChanged(orientation, 0,
                                 (orientation == Qt::Vertical ? rowCount() : columnCount()) - 1);
}

const CellPreview* CellModel::valueAt(int64_t row, int64_t column) const {
    if (!m_held.contains(row, column))
        return nullptr;
    return &m_values[m_spec.positionIn(m_heldShape, row - m_held.row, column - m_held.column)];
}

std::optional<PictureRef> CellModel::pictureAt(int64_t row, int64_t column) const {
    const CellPreview* value = valueAt(row, column);
    if (!value || value->kind != CellPreview::Kind::Picture)
        return std::nullopt;
    const ColumnRows place = placeOf(row, column);
    return PictureRef{place.column, place.rows[0].start};
}

const Thumbnail* CellModel::thumbnailAt(int64_t row, int64_t column) const {
    const std::optional<PictureRef> picture = pictureAt(row, column);
    return picture ? m_thumbnails.find(*picture) : nullptr;
}

ColumnRows CellModel::placeOf(int64_t row, int64_t column) const {
    const Box cell = m_spec.boxOf({row, column, 1, 1});
    if (!m_array->table())
        return {m_array, cell};
    return {m_array->table()->columns[cell.back().start].values, {cell.begin(), cell.end() - 1}};
}

bool CellModel::hasTypedColumns() const {
    if (!m_array || m_spec.rowAxis == noAxis)
        return false;
    if (m_array->table())
        return m_spec.columnAxis + 1 == std::ssize(m_array->shape);
    // The inspector has the figures of plain numbers.
    return m_array->shape.size() == 1 &&
           (m_array->dtype == DType::String || m_array->items() || m_array->categories);
}

ColumnRows CellModel::typedColumnAt(int64_t column) const {
    if (const Table::Column* field = columnAt(*m_array, m_spec, m_spec.columnAxis, column))
        return {field->values, {m_spec.box.begin(), m_spec.box.end() - 1}};
    return {m_array, m_spec.box};
}

int CellModel::rowCount(const QModelIndex& parent) const {
    return parent.isValid() ? 0 : static_cast<int>(m_window.rows);
}

int CellModel::columnCount(const QModelIndex& parent) const {
    return parent.isValid() ? 0 : static_cast<int>(m_window.columns);
}

QVariant CellModel::data(const QModelIndex& index, int role) const {
    using Kind = CellPreview::Kind;
    const int64_t row = m_window.row + index.row();
    const int64_t column = m_window.column + index.column();
    const CellPreview* value = index.isValid() ? valueAt(row, column) : nullptr;
    if (!value)
        return {};
    if (role == Qt::TextAlignmentRole) {
        const ColumnRows field = placeOf(row, column);
        const bool isNumber = value->kind == Kind::Missing ? holdsNumbers(*field.column, field.rows.size())
                                                           : value->kind <= Kind::Masked;
        return static_cast<int>(Qt::AlignVCenter | (isNumber ? Qt::AlignRight : Qt::AlignLeft));
    }
    return dataOfCell(*value, thumbnailAt(row, column), role);
}

QVariant CellModel::headerData(int section, Qt::Orientation orientation, int role) const {
    const bool isRow = orientation == Qt::Vertical;
    if (!m_array || section < 0 || section >= (isRow ? rowCount() : columnCount()))
        return {};
    const int64_t position = (isRow ? m_window.row : m_window.column) + section;
    if (role == Qt::DisplayRole)
        return heading(orientation, position);
    if (role == Qt::TextAlignmentRole)
        return static_cast<int>(Qt::AlignVCenter | Qt::AlignRight);
    if (role != Qt::ToolTipRole && role != Qt::AccessibleDescriptionRole)
        return {};
    QString help;
    const int axis = isRow ? m_spec.rowAxis : m_spec.columnAxis;
    if (!isRow && hasTypedColumns())
        help = describeColumn(heading(orientation, position), typedColumnAt(position), figuresAt(position));
    else if (const Table::Column* field = columnAt(*m_array, m_spec, axis, position))
        help = shownText(field->name + ": " + cellTypeName(*field->values, m_spec.box.size() - 1));
    else if (const Ruler& ruler = isRow ? m_rows : m_columns; ruler.shown())
        help = tr("%1, at index %2")
                   .arg(ruler.labelWithUnitAt(position), QString::number(ruler.range.at(position)));
    if (help.isEmpty())
        return {};
    return role == Qt::ToolTipRole ? plainToolTip(help) : help;
}

} // namespace tg::ui
