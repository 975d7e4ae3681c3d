#include "core/formats/record_table.h"

#include "core/engine/slicer.h"

namespace tg {
namespace {

constexpr int64_t recordsPerChunk = 1024;

/// The text of one field for the records in `box`, with a last axis of length 1.
Block columnText(const Array& field, Box box, Job& job) {
    Shape shape = shapeOf(box);
    std::vector<std::string> cells(elementCount(shape));
    shape.push_back(1);
    for (size_t axis = box.size(); axis < field.shape.size(); ++axis)
        box.push_back(Range::all(field.shape[axis]));
    if (field.problem()) {
        std::ranges::fill(cells, "<" + field.typeName() + ">");
    } else {
        const Block values = readBox(field, box, job);
        const bool isList = box.size() >= shape.size();
        const int64_t each = values.count() / std::ssize(cells);
        for (int64_t i = 0; i < values.count(); ++i)
            cells[i / each].append(i % each > 0 ? " " : "").append(values.textAt(i));
        for (std::string& cell : cells)
            cell = isList ? fmt::format("[{}]", cell) : cell;
    }
    return Block::ofStrings(shape, std::vector<std::string_view>(cells.begin(), cells.end()));
}

} // namespace

ArrayPtr recordTable(const std::string& name, const Shape& shape, std::vector<ArrayPtr> fields) {
    std::vector<AxisCuts> grid;
    for (size_t axis = 0; axis < shape.size(); ++axis)
        grid.push_back(AxisCuts::every(axis + 1 == shape.size() ? recordsPerChunk : 1, shape[axis]));
    grid.push_back(AxisCuts::every(1, std::ssize(fields)));
    const auto chunkAt = [grid, fields](const Index& position, Job&) -> Chunk {
        Box box;
        for (size_t axis = 0; axis + 1 < grid.size(); ++axis) {
            const int64_t begin = grid[axis].begin(position[axis]);
            box.push_back({begin, 1, grid[axis].end(position[axis]) - begin});
        }
        constexpr int64_t bytesPerCell = 32;
        return EncodedChunk{recordsPerChunk * bytesPerCell, [box, field = fields[position.back()]](Job& job) {
                                return columnText(*field, box, job);
                            }};
    };
    Array table{.name = name, .dtype = DType::String, .shape = shape, .layout = Chunked{grid, chunkAt}};
    table.shape.push_back(std::ssize(fields));
    table.fields = std::move(fields);
    return std::make_shared<const Array>(std::move(table));
}

} // namespace tg
