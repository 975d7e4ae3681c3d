#include "core/engine/cells.h"

#include "core/array/axis_cuts.h"
#include "core/base/limits.h"
#include "core/engine/computed_layout.h"
#include "core/engine/missing_values.h"
#include "core/engine/time_zones.h"
#include "core/text/text.h"
#include "core/work/job.h"

#include <algorithm>
#include <numeric>

namespace tg {
namespace {

constexpr int64_t valuesInRun = 16 * KiB;

std::string valueText(const Block& values, int64_t position, const std::string& zone) {
    return zone.empty() ? values.textAt(position)
                        : formatTimeIn(zone, values.values<Ticks>()[position], values.dtype);
}

std::string listText(const Block& values, const Range& part, const std::string& zone, bool needsQuotes,
                     size_t enough) {
    std::string text = "[";
    for (int64_t i = part.start; i < part.start + part.count; ++i) {
        text.append(i > part.start ? " " : "");
        if (text.size() > enough)
            return text + "…]";
        // As NumPy prints a masked value.
        text.append(values.isMissing(i) ? "--"
                    : needsQuotes       ? literalOf(valueText(values, i, zone))
                                        : valueText(values, i, zone));
    }
    return text + "]";
}

/// How many values a cell holds, on average.
int64_t valuesPerCell(const Array& array) {
    // Items may be of any size, so few are taken at once.
    constexpr int64_t guessForItem = 256;
    if (!array.table())
        return array.items() ? guessForItem : 1;
    int64_t values = 0;
    for (const auto& [name, column] : array.table()->columns) {
        const auto own =
            column->shape.begin() + std::min(std::ssize(array.shape) - 1, std::ssize(column->shape));
        values = checkedAdd(values,
                            column->items() ? guessForItem : elementCount(Shape(own, column->shape.end())));
    }
    return std::max<int64_t>(1, values / std::max<int64_t>(1, array.shape.back()));
}

} // namespace

std::string literalOf(std::string_view value) {
    std::string text;
    for (const char c : value)
        text.append(c == '\\' || c == '\'' ? "\\" : "").push_back(c);
    return inQuotes(text);
}

Cells::Cells(Block values) : m_shape(values.shape), m_columns{{.values = std::move(values)}} {}

Cells::Cells(const Array& array, const Box& box, Job& job) : m_shape(shapeOf(box)), m_isTable(array.table()) {
    within(array.place(), [&] {
        if (const Error* problem = array.problem())
            throw *problem;
        requireInside(box, array.shape);
    });
    if (!m_isTable) {
        m_columns.push_back(readColumn(array, box, job));
        return;
    }
    for (int64_t i = 0; i < box.back().count; ++i)
        m_columns.push_back(
            readColumn(*array.table()->columns[box.back().at(i)].values, {box.begin(), box.end() - 1}, job));
}

Cells::Column Cells::readColumn(const Array& array, Box rows, Job& job) {
    if (array.problem()) {
        const std::string standIn = "<" + array.typeName() + ">";
        return {.values = Block::ofStrings({}, std::array<std::string_view, 1>{standIn}), .valuesInCell = 0};
    }
    Column column{.isBinary = array.isBinary, .timeZone = array.timeZone, .categories = array.categories};
    if (const Items* items = array.items()) {
        column.values = {.dtype = array.pictures() ? DType::String : array.dtype,
                         .validity = array.validity ? readBox(*array.validity, rows, job).data : Bytes()};
        column.isList = true;
        if (const PictureFiles* files = array.pictures()) {
            column.pictures = std::make_shared<const Array>(array);
            column.rows = rows[0];
            if (files->paths)
                column.text = readWithValidity(*files->paths, rows, job);
        } else {
            column.items = within(array.place(), [&] { return items->read(rows[0], job); });
        }
        return column;
    }
    const Shape own(array.shape.begin() + std::ssize(rows), array.shape.end());
    for (const int64_t length : own)
        rows.push_back(Range::all(length));
    column.values = readWithValidity(array, rows, job);
    column.valuesInCell = elementCount(own);
    column.isList = column.valuesInCell != 1;
    if (array.exactText) {
        column.text = readWithValidity(*array.exactText, rows, job);
        column.text->validity = column.values.validity;
    }
    return column;
}

bool Cells::isMissing(int64_t position) const {
    if (!m_isTable) // The usual case needs no division.
        return m_columns[0].values.isMissing(position);
    const Column& column = columnAt(position);
    const int64_t first = position / std::ssize(m_columns) * column.valuesInCell;
    if (column.valuesInCell <= 1 || column.values.validity.size() == 0)
        return column.valuesInCell == 1 && column.values.isMissing(first);
    // A list that lacks only some of its values is there.
    const std::span marks(column.values.validity.data() + first, column.valuesInCell);
    return std::ranges::count(marks, 0) == column.valuesInCell;
}

std::string Cells::textAt(int64_t position, size_t enough) const {
    if (isMissing(position))
        return {};
    const Column& column = m_isTable ? columnAt(position) : m_columns[0];
    const int64_t row = m_isTable ? position / std::ssize(m_columns) : position;
    if (column.pictures) {
        const bool hasPath =
            column.text && !column.text->isMissing(row) && !column.text->stringAt(row).empty();
        return hasPath ? column.text->textAt(row) : "<image>";
    }
    const Block& values = column.text ? *column.text : column.values;
    if (!column.isList)
        return valueText(values, row * column.valuesInCell, column.timeZone);
    const DTypeKind kind = dtypeKind(column.values.dtype);
    const bool needsQuotes = kind == DTypeKind::String || kind == DTypeKind::Time;
    if (column.items.empty())
        return listText(values, {row * column.valuesInCell, 1, column.valuesInCell}, column.timeZone,
                        needsQuotes, enough);
    return listText(column.items[row], Range::all(column.items[row].count()), column.timeZone, needsQuotes,
                    enough);
}

std::optional<std::string_view> Cells::classAt(int64_t position) const {
    const Column& column = columnAt(position);
    if (!column.categories || column.isList || isMissing(position) ||
        dtypeKind(column.values.dtype) > DTypeKind::Unsigned)
        return std::nullopt;
    const int64_t code = visitNumeric(column.values.dtype, [&]<typename T>(T) -> int64_t {
        if constexpr (std::is_integral_v<T>)
            return static_cast<int64_t>(column.values.values<T>()[position / std::ssize(m_columns)]);
        return 0;
    });
    const auto found = column.categories->find(code);
    return found != column.categories->end() ? std::optional<std::string_view>(found->second) : std::nullopt;
}

std::optional<Cells::PictureRef> Cells::pictureAt(int64_t position) const {
    const Column& column = columnAt(position);
    if (!column.pictures || isMissing(position))
        return std::nullopt;
    return PictureRef{column.pictures, column.rows.at(position / std::ssize(m_columns))};
}

std::vector<ColumnSlice> columnsIn(const Array& table, const Slice& slice) {
    Slice rows = slice;
    rows.box.pop_back();
    rows.dropped.pop_back();
    rows.newAxes.clear();
    std::vector<ColumnSlice> columns;
    for (int64_t i = 0; i < slice.box.back().count; ++i) {
        auto& [values, own] =
            columns.emplace_back(ColumnSlice{table.table()->columns[slice.box.back().at(i)].values, rows});
        for (size_t axis = rows.box.size(); axis < values->shape.size(); ++axis) {
            own.box.push_back(Range::all(values->shape[axis]));
            own.dropped.push_back(false);
        }
    }
    return columns;
}

void verifyCells(const Array& array, const Box& box, Job& job) {
    if (!array.table())
        return verifyAfterReading(array, box, job);
    for (const auto& [values, slice] : columnsIn(array, Slice::of(box)))
        verifyAfterReading(*values, slice.box, job);
}

void forEachRunOfCells(const Array& array, const Box& box, Job& job,
                       const std::function<void(int64_t, int64_t, const Cells&)>& consume) {
    const Shape strides = rowMajorStrides(shapeOf(box));
    const auto positionOf = [&](const Index& origin) {
        return std::inner_product(origin.begin(), origin.end(), strides.begin(), int64_t{0});
    };
    if (array.isRegular() && array.timeZone.empty() && !array.exactText)
        return forEachTile(array, box, TileOrder::RowMajor, job, [&](const Tile& tile) {
            consume(tile.number, positionOf(tile.origin), Cells(tile.block));
        });
    const int64_t count = elementCount(shapeOf(box));
    job.expect(count);
    if (count == 0)
        return;
    const std::vector<AxisCuts> grid =
        rowMajorGrid(shapeOf(box), std::max<int64_t>(1, valuesInRun / valuesPerCell(array)));
    job.forEach(elementCount(gridShape(grid)), [&](int64_t number) {
        const GridCell run = cellOf(grid, number, box);
        const Cells cells(array, run.box, job);
        consume(number, positionOf(run.origin), cells);
        job.advance(cells.count());
    });
    verifyCells(array, box, job);
}

ArrayPtr cellText(const ArrayPtr& table) {
    constexpr int64_t bytesOfText = 64;
    const int64_t perCell = valuesPerCell(*table);
    Computation computation{.workingBytesPerValue = checkedMultiply(perCell, bytesOfText)};
    for (const auto& [values, slice] : columnsIn(*table, Slice::all(table->shape)))
        computation.inputs.push_back({values, slice.box});
    computation.compute = [table](const Box& box, Job& job) {
        const Cells cells(*table, box, job);
        std::vector<std::string> texts(cells.count());
        for (int64_t i = 0; i < std::ssize(texts); ++i)
            texts[i] = cells.textAt(i);
        return Block::ofStrings(cells.shape(), std::vector<std::string_view>(texts.begin(), texts.end()));
    };
    Array text = *table;
    text.layout = computedLayout(rowMajorGrid(table->shape, std::max<int64_t>(1, valuesInRun / perCell)),
                                 std::move(computation));
    return std::make_shared<const Array>(std::move(text));
}

} // namespace tg
