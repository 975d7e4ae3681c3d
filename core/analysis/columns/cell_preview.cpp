#include "core/analysis/columns/cell_preview.h"

#include "core/engine/cells.h"
#include "core/engine/missing_values.h"
#include "core/engine/region.h"
#include "core/engine/time_zones.h"
#include "core/render/masking.h"
#include "core/work/job.h"

#include <fmt/ranges.h>

#include <algorithm>

namespace tg {
namespace {

using Kind = CellPreview::Kind;

/// Up to `bytes` of it, without a part of a character.
std::string_view beginningOf(std::string_view text, int64_t bytes) {
    size_t length = std::min<size_t>(text.size(), bytes);
    for (int back = 0; back < 3 && length > 0 && length < text.size() && (text[length] & 0xc0) == 0x80;
         ++back)
        --length;
    return text.substr(0, length);
}

CellPreview previewOfString(std::string_view value, bool isBinary, PreviewLimits limits) {
    const std::string_view start = beginningOf(value, limits.bytes);
    // Some formats do not say which strings are text.
    if (isBinary ? printable(start) != start : start.find('\0') != std::string_view::npos && !isUtf8(start)) {
        const std::string_view first = value.substr(0, limits.values);
        const std::string digits = fmt::format(
            "{:02x}",
            fmt::join(std::span(reinterpret_cast<const uint8_t*>(first.data()), first.size()), " "));
        if (first.size() == value.size())
            return {Kind::Binary, digits};
        return {Kind::Binary, digits + " …", formatBytes(std::ssize(value))};
    }
    if (start.size() == value.size())
        return {Kind::Text, std::string(value)};
    return {Kind::Text, std::string(start) + "…", formatBytes(std::ssize(value))};
}

CellPreview previewOfValue(const Array& column, const Cells& cells, int64_t position, PreviewLimits limits) {
    if (cells.isMissing(position))
        return {};
    const std::string text = cells.textAt(position);
    const DTypeKind kind = dtypeKind(column.dtype);
    if (kind == DTypeKind::String)
        return previewOfString(text, column.isBinary, limits);
    if (const std::optional<std::string_view> name = cells.classAt(position))
        return {Kind::Class, fmt::format("{} {}", text, beginningOf(*name, limits.bytes))};
    if (kind == DTypeKind::Float && text == "nan" && masksWithNan(column))
        return {Kind::Masked, text};
    const bool isOdd = kind == DTypeKind::Time ? text == "NaT" : text.find('n') != std::string::npos;
    return {isOdd ? Kind::NotFinite : Kind::Number, text};
}

std::string extentOf(const Shape& shape) {
    return shape.size() > 1 ? fmt::format("{}", fmt::join(shape, " × "))
                            : formatCount(elementCount(shape), "value");
}

/// `textAt` gives nothing for a value that is missing.
CellPreview previewOfList(DType dtype, const Shape& shape, PreviewLimits limits,
                          const std::function<std::optional<std::string>(int64_t)>& textAt) {
    const int64_t count = elementCount(shape);
    std::string text = "[";
    int64_t shown = 0;
    bool isCut = false;
    for (; shown < std::min(count, limits.values) && std::ssize(text) < limits.bytes; ++shown) {
        const std::optional<std::string> value = textAt(shown);
        text += shown > 0 ? " " : "";
        if (value && dtypeKind(dtype) >= DTypeKind::Time) {
            const CellPreview start = previewOfString(*value, false, limits);
            isCut = isCut || !start.note.empty();
            text += literalOf(start.text);
        } else {
            text += value.value_or("--"); // As NumPy prints a masked value.
        }
    }
    isCut = isCut || shown < count;
    return {Kind::List, text + (shown < count ? " …]" : "]"), isCut ? extentOf(shape) : ""};
}

/// The first values of a sparse array are mostly zeros, and tell nothing.
CellPreview previewOfEntries(const Array& array, PreviewLimits limits, Job& job) {
    std::vector<std::string> entries;
    const size_t rank = array.shape.size();
    array.sparse()->forEachPart(wholeBox(array.shape), job, [&](const SparseEntries& part) {
        for (int64_t i = 0; i < part.values.count() && std::ssize(entries) < limits.values; ++i) {
            const std::span index = part.indices.values<int64_t>().subspan(i * rank, rank);
            entries.push_back(fmt::format("[{}]: {}", fmt::join(index, ", "),
                                          previewOfString(part.values.textAt(i), false, limits).text));
        }
    });
    const int64_t stored = array.sparse()->storedCount;
    if (std::ssize(entries) < stored)
        entries.emplace_back("…");
    return {Kind::List, fmt::format("{{{}}}", fmt::join(entries, ", ")), formatCount(stored) + " stored"};
}

std::vector<CellPreview> previewPictures(const Array& column, const Box& rows, PreviewLimits limits,
                                         Job& job) {
    const Block marks{.validity = column.validity ? readBox(*column.validity, rows, job).data : Bytes()};
    const ArrayPtr& paths = column.pictures()->paths;
    const Cells names = paths ? Cells(*paths, rows, job) : Cells();
    std::vector<CellPreview> cells(rows[0].count);
    for (int64_t row = 0; row < rows[0].count; ++row) {
        if (!marks.isMissing(row))
            cells[row] = {Kind::Picture, paths ? previewOfString(names.textAt(row), false, limits).text : ""};
    }
    return cells;
}

std::vector<CellPreview> previewItems(const Array& column, const Range& rows, PreviewLimits limits,
                                      Job& job) {
    std::vector<CellPreview> cells;
    for (const std::optional<Block>& item : readItems(column, rows, job).items) {
        const auto textAt = [&](int64_t at) -> std::optional<std::string> {
            if (item->isMissing(at))
                return std::nullopt;
            return column.timeZone.empty()
                       ? item->textAt(at)
                       : formatTimeIn(column.timeZone, item->values<Ticks>()[at], item->dtype);
        };
        cells.push_back(item ? previewOfList(item->dtype, item->shape, limits, textAt) : CellPreview{});
    }
    return cells;
}

std::vector<CellPreview> previewLists(const Array& column, const Box& rows, const Shape& shape,
                                      PreviewLimits limits, Job& job) {
    Box beginning = wholeBox(shape);
    int64_t wanted = limits.values;
    for (size_t axis = shape.size(); axis-- > 0;) {
        beginning[axis].count = std::min(shape[axis], wanted);
        wanted = divideUp(wanted, std::max<int64_t>(1, shape[axis]));
    }
    const int64_t each = elementCount(shapeOf(beginning));
    beginning.insert(beginning.begin(), rows.begin(), rows.end());
    const Cells values(column, beginning, job);
    const auto isMissing = [&](int64_t row) {
        if (each == 0 || !values.isMissing(row * each))
            return false;
        Box cell = wholeBox(column.shape);
        for (size_t axis = 0; const int64_t position : unravel(row, shapeOf(rows))) {
            cell[axis] = Range::only(rows[axis].at(position));
            ++axis;
        }
        const Block marks = readBox(*column.validity, cell, job);
        return std::ranges::count(marks.values<uint8_t>(), 0) == marks.count();
    };
    std::vector<CellPreview> cells(elementCount(shapeOf(rows)));
    for (int64_t row = 0; row < std::ssize(cells); ++row) {
        const auto textAt = [&, first = row * each](int64_t at) {
            return values.isMissing(first + at) ? std::nullopt : std::optional(values.textAt(first + at));
        };
        if (!isMissing(row))
            cells[row] = previewOfList(column.dtype, shape, limits, textAt);
    }
    return cells;
}

Shape shapeOfCell(const Array& column, size_t rowAxes) {
    return {column.shape.begin() + static_cast<int64_t>(std::min(rowAxes, column.shape.size())),
            column.shape.end()};
}

} // namespace

std::vector<CellPreview> previewColumn(const Array& column, const Box& rows, PreviewLimits limits, Job& job) {
    const int64_t count = elementCount(shapeOf(rows));
    if (const Error* problem = column.problem())
        return std::vector(count,
                           CellPreview{Kind::Unreadable, "<" + column.typeName() + ">", problem->message()});
    if (rows.empty() && column.sparse())
        return {previewOfEntries(column, limits, job)};
    if (rows.empty() && column.items())
        return {CellPreview{Kind::List, "[…]", formatCount(column.shape[0], "item")}};
    if (column.pictures())
        return previewPictures(column, rows, limits, job);
    if (column.items())
        return previewItems(column, rows[0], limits, job);
    const Shape own = shapeOfCell(column, rows.size());
    if (elementCount(own) != 1)
        return previewLists(column, rows, own, limits, job);
    Box box = rows;
    box.resize(column.shape.size(), Range::only(0));
    const Cells values(column, box, job);
    std::vector<CellPreview> cells(count);
    for (int64_t position = 0; position < count; ++position)
        cells[position] = previewOfValue(column, values, position, limits);
    return cells;
}

std::vector<CellPreview> previewCells(const Array& array, const Box& box, PreviewLimits limits, Job& job) {
    within(array.place(), [&] { requireInside(box, array.shape); });
    if (!array.table())
        return previewColumn(array, box, limits, job);
    const Range& columns = box.back();
    const Box rows(box.begin(), box.end() - 1);
    const auto columnAt = [&](int64_t number) -> const Array& {
        return *array.table()->columns[columns.at(number)].values;
    };
    std::vector<CellPreview> cells(elementCount(shapeOf(box)));
    const auto read = [&](int64_t number) {
        for (int64_t row = 0; CellPreview & cell : previewColumn(columnAt(number), rows, limits, job))
            cells[row++ * columns.count + number] = std::move(cell);
    };
    job.forEach(columns.count, read,
                columns.count > 0 && isRemote(columnAt(0)) ? Workload::Waiting : Workload::Decoding);
    return cells;
}

std::string cellTypeName(const Array& column, size_t rowAxes) {
    std::string name = column.typeName();
    if (column.problem() || column.pictures())
        return name;
    if (!column.items())
        name = column.categories ? "class" : column.exactText ? "decimal" : column.isBinary ? "binary" : name;
    if (!column.timeZone.empty())
        name += " " + column.timeZone;
    const Shape own = shapeOfCell(column, rowAxes);
    return own.empty() ? name : name + formatIndex(own);
}

} // namespace tg
