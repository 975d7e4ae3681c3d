#include "core/source/record_table.h"

#include "core/engine/computed.h"
#include "core/text/text.h"

#include <algorithm>

namespace tg {
namespace {

constexpr int64_t valuesPerChunk = 16'384;
constexpr int64_t bytesPerValue = 64;

/// The text of one field for the records in `box`.
std::vector<std::string> columnText(const Array& field, Box box, Job& job) {
    std::vector<std::string> cells(elementCount(shapeOf(box)));
    if (field.problem()) {
        std::ranges::fill(cells, "<" + field.typeName() + ">");
        return cells;
    }
    const bool isList = field.shape.size() > box.size();
    for (size_t axis = box.size(); axis < field.shape.size(); ++axis)
        box.push_back(Range::all(field.shape[axis]));
    const Block values = readForChunk(field, box, job);
    const bool needsQuotes =
        isList && (values.dtype == DType::String || dtypeKind(values.dtype) == DTypeKind::Time);
    const int64_t count = values.count();
    for (int64_t i = 0, each = count / std::ssize(cells); i < count; ++i)
        cells[i / each]
            .append(i % each > 0 ? " " : "")
            .append(needsQuotes ? inQuotes(values.textAt(i)) : values.textAt(i));
    for (std::string& cell : isList ? cells : std::span<std::string>())
        cell = fmt::format("[{}]", cell);
    return cells;
}

/// The last axis of `box` chooses among the fields.
Block tableText(const std::vector<ArrayPtr>& fields, Box box, Job& job) {
    const Shape shape = shapeOf(box);
    const Range chosen = box.back();
    box.pop_back();
    std::vector<std::vector<std::string>> columns;
    for (int64_t column = 0; column < chosen.count; ++column)
        columns.push_back(columnText(*fields[chosen.at(column)], box, job));
    std::vector<std::string_view> cells(elementCount(shape));
    for (size_t i = 0; i < cells.size(); ++i)
        cells[i] = columns[i % columns.size()][i / columns.size()];
    return Block::ofStrings(shape, cells);
}

} // namespace

ArrayPtr recordTable(const std::string& name, const Shape& shape, std::vector<ArrayPtr> fields) {
    int64_t valuesPerRecord = 0;
    for (const ArrayPtr& field : fields) {
        const auto own = field->shape.begin() + std::min(std::ssize(shape), std::ssize(field->shape));
        valuesPerRecord = checkedAdd(valuesPerRecord, elementCount(Shape(own, field->shape.end())));
    }
    const int64_t perCell = std::max<int64_t>(1, valuesPerRecord / std::max<int64_t>(1, std::ssize(fields)));

    Array table{.name = name, .dtype = DType::String, .shape = shape};
    table.shape.push_back(std::ssize(fields));
    table.layout =
        computedFrom(table.shape, valuesPerChunk / perCell, checkedMultiply(perCell, bytesPerValue),
                     [fields](const Box& box, Job& job) { return tableText(fields, box, job); });
    table.fields = std::move(fields);
    return std::make_shared<const Array>(std::move(table));
}

} // namespace tg
