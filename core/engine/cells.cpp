#include "core/engine/cells.h"

#include "core/array/axis_cuts.h"
#include "core/base/limits.h"
#include "core/engine/computed_layout.h"
#include "core/engine/missing_values.h"
#include "core/text/text.h"
#include "core/work/job.h"

#include <algorithm>
#include <numeric>

namespace tg {
namespace {

constexpr int64_t valuesInRun = 16 * KiB;

std::string listText(const Block& values, int64_t first, int64_t count) {
    const bool needsQuotes = values.dtype == DType::String || dtypeKind(values.dtype) == DTypeKind::Time;
    std::string text = "[";
    for (int64_t i = first; i < first + count; ++i)
        text.append(i > first ? " " : "")
            .append(needsQuotes ? literalOf(values.textAt(i)) : values.textAt(i));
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
    if (const Items* items = array.items())
        return {.values = {.dtype = array.dtype,
                           .validity = array.validity ? readBox(*array.validity, rows, job).data : Bytes()},
                .items = within(array.place(), [&] { return items->read(rows[0], job); }),
                .isList = true};
    const Shape own(array.shape.begin() + std::ssize(rows), array.shape.end());
    for (const int64_t length : own)
        rows.push_back(Range::all(length));
    return {.values = readWithValidity(array, rows, job),
            .valuesInCell = elementCount(own),
            .isList = elementCount(own) != 1};
}

bool Cells::isMissing(int64_t position) const {
    if (!m_isTable) // The usual case needs no division.
        return m_columns[0].values.isMissing(position);
    const Column& column = columnAt(position);
    return column.values.isMissing(position / std::ssize(m_columns) * column.valuesInCell);
}

std::string Cells::textAt(int64_t position) const {
    if (isMissing(position))
        return {};
    if (!m_isTable && !m_columns[0].isList)
        return m_columns[0].values.textAt(position);
    const Column& column = columnAt(position);
    const int64_t row = position / std::ssize(m_columns);
    if (!column.items.empty())
        return listText(column.items[row], 0, column.items[row].count());
    return column.isList ? listText(column.values, row * column.valuesInCell, column.valuesInCell)
                         : column.values.textAt(row * column.valuesInCell);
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
    if (array.isRegular())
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
