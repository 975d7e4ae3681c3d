#include "ui/views/table/cell_model.h"

#include "ui/support/text.h"
#include "ui/views/table/figure_text.h"
#include "ui/widgets/cell_text.h"
#include "ui/widgets/theme.h"

#include <QApplication>

namespace tg::ui {
namespace {

/// Whether its cells are single numbers, which line up on the right.
bool holdsNumbers(const Array& column, size_t rowAxes) {
    return column.dtype != DType::String && !column.items() && !column.categories && !column.problem() &&
           elementCount(Shape(column.shape.begin() + static_cast<int64_t>(rowAxes), column.shape.end())) == 1;
}

/// How marks change a cell or a heading in one of Qt's roles, which is otherwise `usual`.
QVariant withMarks(const QVariant& usual, int role, bool isExcluded, bool isAlarming) {
    if (role == Qt::ForegroundRole && (isExcluded || isAlarming))
        return isExcluded ? QApplication::palette().color(QPalette::PlaceholderText)
                          : errorColour(QApplication::palette());
    if (role != Qt::FontRole || !(isExcluded || isAlarming))
        return usual;
    auto font = usual.value<QFont>();
    font.setStrikeOut(isExcluded);
    font.setBold(isAlarming);
    return font;
}

} // namespace

bool covers(const CellRect& outer, const CellRect& inner) {
    return outer.contains(inner.row, inner.column) &&
           outer.contains(inner.row + inner.rows - 1, inner.column + inner.columns - 1);
}

bool CellModel::setPlane(const ArrayPtr& array, const PlaneSpec& spec, RowListing listing, bool keepsValues) {
    // The next frame of the same plane keeps the scroll position and the selection.
    const bool isSameGrid = array && m_array && spec.along(spec.rowAxis) == m_spec.along(m_spec.rowAxis) &&
                            spec.along(spec.columnAxis) == m_spec.along(m_spec.columnAxis) &&
                            spec.rowAxis == m_spec.rowAxis && spec.columnAxis == m_spec.columnAxis;
    if (!isSameGrid)
        beginResetModel();
    const bool isNewArray = std::exchange(m_array, array) != array || listing.marksOf;
    m_spec = spec;
    if (listing.order.subset() != m_listing.order.subset() || !array)
        m_subsets.clear();
    std::erase_if(m_subsets, [&](const auto& each) {
        return std::ranges::count(array->table()->columns, each.first, &Table::Column::values) == 0;
    });
    m_listing = std::move(listing);
    if (!keepsValues) {
        m_held = {};
        m_values = {};
    }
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

void CellModel::setSorting(const ColumnSorting& sorting) {
    m_sorting = sorting;
    announceHeader(Qt::Horizontal);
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
    if (orientation == Qt::Vertical && listsSamples())
        return QString::number(m_listing.order.indexAt(position));
    return ruler.showsIndices() ? headingOf(*m_array, m_spec, axis, position) : ruler.labelAt(position);
}

void CellModel::setValues(const CellRect& cells, std::vector<CellPreview> values) {
    m_held = cells;
    m_heldShape = shapeOf(m_spec.boxOf(cells));
    m_values = std::move(values);
    for (int64_t column = 0; column < cells.columns; ++column) {
        for (int64_t row = 0; row < cells.rows && holdsPixels(cells.column + column); ++row)
            m_values[m_spec.positionIn(m_heldShape, row, column)] = {CellPreview::Kind::Picture};
    }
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

RowMarks CellModel::marksAt(int64_t row) const {
    return listsSamples() ? m_listing.marksOf(m_listing.order.indexAt(row)) : RowMarks();
}

bool CellModel::holdsPixels(int64_t column) const {
    return m_listing.pixels && m_array->table()->columns[column].values == m_listing.pixels;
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
    // The value may be of an earlier table.
    if (!place.column->pictures() && !holdsPixels(column))
        return std::nullopt;
    return PictureRef{place.column, place.rows[0].start};
}

const Thumbnail* CellModel::thumbnailAt(int64_t row, int64_t column) const {
    const std::optional<PictureRef> picture = pictureAt(row, column);
    return picture ? m_thumbnails.find(*picture) : nullptr;
}

ColumnRows CellModel::placeOf(int64_t row, int64_t column) const {
    const Box cell = m_spec.boxOf({m_listing.order.indexAt(row), column, 1, 1});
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
    const Table::Column* field = columnAt(*m_array, m_spec, m_spec.columnAxis, column);
    if (!field)
        return {m_array, m_spec.box};
    const Box rows(m_spec.box.begin(), m_spec.box.end() - 1);
    const std::optional<SharedSamples>& subset = m_listing.order.subset();
    if (!subset || field->values->problem())
        return {field->values, rows};
    ArrayPtr& part = m_subsets[field->values];
    if (!part)
        part = gatheredSamples(field->values, *subset, m_runtime, {256 * KiB, Checksums::OnlyIfQuick});
    return {part, rows};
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
    const QVariant usual = dataOfCell(*value, thumbnailAt(row, column), role);
    if (!listsSamples() || (role != Qt::ForegroundRole && role != Qt::FontRole))
        return usual;
    const RowMarks marks = marksAt(row);
    return withMarks(usual, role, marks.isExcluded,
                     marks.isMistake && placeOf(row, column).column == m_listing.predicted);
}

QString CellModel::helpFor(Qt::Orientation orientation, int64_t position) const {
    const bool isRow = orientation == Qt::Vertical;
    if (const RowMarks marks = isRow ? marksAt(position) : RowMarks(); marks.isExcluded || marks.isMistake)
        return !marks.isMistake   ? tr("Excluded")
               : marks.isExcluded ? tr("A mistake, excluded")
                                  : tr("A mistake");
    if (!isRow && hasTypedColumns()) {
        const QString order = m_sorting.isDescending ? tr("\nSorted, descending") : tr("\nSorted, ascending");
        return describeColumn(heading(orientation, position), typedColumnAt(position), figuresAt(position)) +
               (position == m_sorting.column ? order : QString());
    }
    if (const Table::Column* field =
            columnAt(*m_array, m_spec, isRow ? m_spec.rowAxis : m_spec.columnAxis, position))
        return shownText(field->name + ": " + cellTypeName(*field->values, m_spec.box.size() - 1));
    if (const Ruler& ruler = isRow ? m_rows : m_columns; ruler.shown())
        return tr("%1, at index %2")
            .arg(ruler.labelWithUnitAt(position), QString::number(ruler.range.at(position)));
    return {};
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
    if (role != Qt::ToolTipRole && role != Qt::AccessibleDescriptionRole) {
        const RowMarks marks = isRow ? marksAt(position) : RowMarks();
        return withMarks({}, role, marks.isExcluded, marks.isMistake);
    }
    const QString help = helpFor(orientation, position);
    if (help.isEmpty())
        return {};
    return role == Qt::ToolTipRole ? plainToolTip(help) : help;
}

} // namespace tg::ui
