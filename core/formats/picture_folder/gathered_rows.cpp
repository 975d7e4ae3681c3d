#include "core/formats/picture_folder/gathered_rows.h"

#include "core/array/block_builder.h"
#include "core/engine/missing_values.h"
#include "core/engine/slicer.h"
#include "core/formats/support/sample_columns.h"
#include "core/work/job.h"

#include <algorithm>

namespace tg::picture_folder {
namespace {

using Parts = std::vector<ArrayPtr>;

int64_t valuesInRow(const Array& column) {
    return elementCount({column.shape.begin() + 1, column.shape.end()});
}

/// Visits runs of a table's rows that together hold all that is `wanted`, each with the positions in
/// `wanted` that it serves. They rise, as a file is far quicker to read in its own order.
void forEachRun(const Parts& parts, const std::vector<RowRef>& rows, const Range& wanted, int64_t longest,
                const std::function<void(const Array&, const Range&, std::span<const int64_t>)>& visit) {
    const auto refAt = [&](int64_t position) { return rows[wanted.at(position)]; };
    std::vector<int64_t> order;
    for (int64_t i = 0; i < wanted.count; ++i) {
        if (refAt(i).table >= 0 && parts[refAt(i).table])
            order.push_back(i);
    }
    std::ranges::sort(order, {}, refAt);
    for (auto first = order.begin(); first != order.end();) {
        const RowRef start = refAt(*first);
        const auto end =
            std::ranges::lower_bound(first, order.end(), RowRef{start.table, start.row + longest}, {}, refAt);
        visit(*parts[start.table], {start.row, 1, refAt(*(end - 1)).row - start.row + 1}, {first, end});
        first = end;
    }
}

/// The stored values, or else the marks of those that are present.
Array gatheredValues(const Array& like, const Parts& parts, const RowRefs& rows, bool givesMarks) {
    const int64_t width = valuesInRow(like);
    const int64_t runRows = std::clamp<int64_t>(MiB / std::max<int64_t>(width, 1), 1, 16 * KiB);
    const DType dtype = givesMarks ? DType::Bool : like.dtype;
    const auto compute = [=](const Range& wanted, Job& job) {
        const bool isText = dtype == DType::String;
        const int64_t rowBytes = isText ? 0 : width * dtypeSize(dtype);
        std::string numbers(wanted.count * rowBytes, '\0');
        std::vector<std::string> texts(isText ? wanted.count * width : 0);
        const auto copy = [&](const Array& part, const Range& run, std::span<const int64_t> positions) {
            Box box = wholeBox(part.shape);
            box[0] = run;
            const Block values = !givesMarks ? readWithValidity(part, box, job)
                                 : part.validity
                                     ? readBox(*part.validity, box, job)
                                     : Block{.data = Bytes::from(std::string(run.count * width, 1))};
            for (const int64_t to : positions) {
                const int64_t from = (*rows)[wanted.at(to)].row - run.start;
                std::copy_n(values.data.data() + from * rowBytes, rowBytes, numbers.data() + to * rowBytes);
                for (int64_t i = 0; isText && i < width; ++i)
                    texts[to * width + i] = values.stringAt(from * width + i);
            }
        };
        forEachRun(parts, *rows, wanted, runRows, copy);
        BlockBuilder block(dtype);
        block.addPacked(numbers);
        for (const std::string& text : texts)
            block.addString(text);
        return block.finish();
    };
    Shape shape = like.shape;
    shape[0] = std::ssize(*rows);
    return computedRows(like.name, dtype, shape, runRows,
                        width * (dtype == DType::String ? 256 : 3 * dtypeSize(dtype)), compute);
}

Items gatheredItems(const Array& like, const Parts& parts, const RowRefs& rows) {
    // A picture that is not wanted may be broken, and is dear to decode.
    const int64_t runRows = like.pictures() ? 1 : KiB;
    Items items{[=](const Range& wanted, Job& job) {
        std::vector<Block> blocks(wanted.count);
        const auto copy = [&](const Array& part, const Range& run, std::span<const int64_t> positions) {
            const std::vector<Block> read = part.items()->read(run, job);
            for (const int64_t to : positions)
                blocks[to] = read.at((*rows)[wanted.at(to)].row - run.start);
        };
        forEachRun(parts, *rows, wanted, runRows, copy);
        return blocks;
    }};
    if (!like.pictures())
        return items;
    const auto readFiles = [=](std::span<const int64_t> indices, Job& job) {
        std::vector<Result<Bytes>> files;
        for (const int64_t index : indices) {
            const auto [table, row] = (*rows)[index];
            files.push_back(table >= 0 && parts[table]
                                ? parts[table]->pictures()->read(std::array{row}, job).at(0)
                                : Error(ErrorKind::Usage, "it is missing"));
        }
        return files;
    };
    items.pictures =
        std::make_shared<const PictureFiles>(PictureFiles{readFiles, nullptr, like.pictures()->areMasks});
    return items;
}

bool areAlike(const Array& a, const Array& b) {
    const auto classesOf = [](const Array& one) { return one.categories ? *one.categories : Categories(); };
    return a.dtype == b.dtype && !a.items() == !b.items() && !a.pictures() == !b.pictures() &&
           std::equal(a.shape.begin() + 1, a.shape.end(), b.shape.begin() + 1, b.shape.end()) &&
           a.timeZone == b.timeZone && !a.exactText == !b.exactText && classesOf(a) == classesOf(b);
}

} // namespace

Array gatheredRows(const Parts& parts, const RowRefs& rows) {
    const Array& like = **std::ranges::find_if(parts, [](const ArrayPtr& part) { return part != nullptr; });
    Array column{.name = like.name, .dtype = like.dtype, .shape = {std::ssize(*rows)}};
    for (const ArrayPtr& part : parts) {
        if (part && part->problem()) {
            column.layout = part->layout;
            return column;
        }
        if (part && !areAlike(like, *part)) {
            column.layout =
                Unreadable{{ErrorKind::Unsupported,
                            fmt::format("the metadata files disagree on its type: one has {}, and another {}",
                                        like.typeName(), part->typeName())}};
            return column;
        }
    }
    if (like.items())
        column.layout = gatheredItems(like, parts, rows);
    else
        column = gatheredValues(like, parts, rows, false);
    if (std::ranges::any_of(
            *rows, [&](RowRef at) { return at.table < 0 || !parts[at.table] || parts[at.table]->validity; }))
        column.validity = std::make_shared<const Array>(gatheredValues(like, parts, rows, true));
    if (like.exactText) {
        Parts texts;
        for (const ArrayPtr& part : parts)
            texts.push_back(part ? part->exactText : nullptr);
        column.exactText = std::make_shared<const Array>(gatheredValues(*like.exactText, texts, rows, false));
    }
    column.categories = like.categories;
    column.attributes = like.attributes;
    column.notes = like.notes;
    column.omission = like.omission;
    column.unit = like.unit;
    column.isBinary = like.isBinary;
    column.timeZone = like.timeZone;
    return column;
}

} // namespace tg::picture_folder
