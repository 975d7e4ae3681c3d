#include "core/analysis/derive/reshape.h"

#include "core/array/axis_cuts.h"
#include "core/array/block_builder.h"
#include "core/base/limits.h"
#include "core/engine/computed_layout.h"
#include "core/engine/region.h"
#include "core/engine/slicer.h"
#include "core/engine/sparse_reader.h"
#include "core/text/text.h"

#include <QRegularExpression>

namespace tg {
namespace {

constexpr int64_t valuesPerChunk = 256 * KiB;

/// The largest box that begins at row-major `position` and holds no more than `most` values.
Box boxFrom(int64_t position, int64_t most, const Shape& shape) {
    Box box = boxAt(unravel(position, shape));
    for (size_t axis = shape.size(); axis-- > 0;) {
        box[axis].count = std::min(most, shape[axis] - box[axis].start);
        most /= shape[axis];
        if (box[axis].count < shape[axis] || most == 0)
            break;
    }
    return box;
}

Block readRun(const Array& array, int64_t first, const Shape& shape, Job& job) {
    BlockBuilder values(array.dtype);
    for (const int64_t end = first + elementCount(shape); first < end;) {
        const Block part = readBox(array, boxFrom(first, end - first, array.shape), job);
        if (array.dtype != DType::String)
            values.addPacked(part.data.text());
        for (int64_t i = 0; array.dtype == DType::String && i < part.count(); ++i)
            values.addString(part.stringAt(i));
        first += part.count();
    }
    Block run = values.finish();
    run.shape = shape;
    return run;
}

Chunked inRuns(const ArrayPtr& array, const Shape& shape) {
    const auto compute = [array, strides = rowMajorStrides(shape)](const Box& box, Job& job) {
        int64_t first = 0;
        for (size_t axis = 0; axis < box.size(); ++axis)
            first += box[axis].start * strides[axis];
        return readRun(*array, first, shapeOf(box), job);
    };
    Chunked layout = computedLayout(
        rowMajorGrid(shape, valuesPerChunk),
        {{{array, wholeBox(array->shape)}}, std::max<int64_t>(8, 2 * dtypeSize(array->dtype)), compute});
    layout.remote = isRemote(*array);
    return layout;
}

Sparse renumbered(const ArrayPtr& array, const Shape& shape) {
    return {array->sparse()->storedCount, [array, shape](const Box&, Job& job, const auto& visit) {
                forEachSparsePart(*array, wholeBox(array->shape), job, [&](const SparsePart& part) {
                    Block indices =
                        Block::allocate(DType::Int64, {std::ssize(part.positions), std::ssize(shape)});
                    auto* next = indices.writable<int64_t>().data();
                    for (const int64_t position : part.positions)
                        next = std::ranges::copy(unravel(position, shape), next).out;
                    visit({indices, part.values});
                });
            }};
}

/// An axis keeps its meaning while it and all before it keep their lengths.
std::vector<Axis> axesKept(const Array& array, const Shape& shape) {
    if (array.axes.empty())
        return {};
    std::vector<Axis> axes(shape.size());
    std::copy_n(array.axes.begin(), std::ranges::mismatch(shape, array.shape).in1 - shape.begin(),
                axes.begin());
    return axes;
}

Table withRowsReshaped(const Array& array, const Shape& shape) {
    if (shape.empty() || shape.back() != array.shape.back())
        fail(ErrorKind::Usage,
             "a table of records keeps its {} as the last axis; reshape one of them instead",
             formatCount(array.shape.back(), "field"));
    Table table = *array.table();
    for (auto& [name, values] : table.columns) {
        if (values->problem())
            continue;
        Shape own(shape.begin(), shape.end() - 1);
        own.insert(own.end(), values->shape.begin() + std::ssize(array.shape) - 1, values->shape.end());
        values = reshaped(values, own);
    }
    return table;
}

} // namespace

Shape parseLengths(std::string_view text) {
    static const QRegularExpression separators(QStringLiteral("[\\s,x×()\\[\\]]+"));
    Shape shape;
    for (const QString& word : QString::fromUtf8(text).split(separators, Qt::SkipEmptyParts)) {
        bool isNumber = false;
        shape.push_back(word.toLongLong(&isNumber));
        if (!isNumber || shape.back() < -1)
            fail(ErrorKind::Usage, "{} is not a length; a shape looks like -1, 28, 28",
                 inQuotes(word.toStdString()));
    }
    return shape;
}

Shape shapeOfCount(Shape lengths, int64_t count) {
    if (std::ranges::count(lengths, -1) > 1)
        fail(ErrorKind::Usage, "only one length can be -1");
    const std::string given = formatShape(lengths);
    const auto unknown = std::ranges::find(lengths, -1);
    if (unknown != lengths.end())
        *unknown = 1;
    validateShape(lengths, 1);
    if (unknown != lengths.end() && elementCount(lengths) > 0)
        *unknown = count / elementCount(lengths);
    if (elementCount(lengths) != count)
        fail(ErrorKind::Usage, "{} cannot take the shape {}", formatCount(count, "value"), given);
    return lengths;
}

ArrayPtr reshaped(const ArrayPtr& array, const Shape& lengths) {
    if (const Error* problem = array->problem())
        throw problem->within(array->place());
    const Shape shape = shapeOfCount(lengths, elementCount(array->shape));
    if (shape == array->shape)
        return array;
    if (array->items())
        within(array->place(), [&] { requireRegular(*array); });
    Array result = *array;
    result.shape = shape;
    result.axes = axesKept(*array, shape);
    result.raw = nullptr;
    result.isUntyped = false;
    if (result.gapAt && (shape.empty() || shape[0] != array->shape[0]))
        result.gapAt = nullptr;
    if (array->table()) {
        result.layout = withRowsReshaped(*array, shape);
        return std::make_shared<const Array>(std::move(result));
    }
    if (array->validity) {
        result = *array;
        result.validity = nullptr;
        result = *reshaped(std::make_shared<const Array>(std::move(result)), shape);
        result.validity = reshaped(array->validity, shape);
        return std::make_shared<const Array>(std::move(result));
    }
    if (auto* strided = std::get_if<Strided>(&result.layout);
        strided && strided->strides == rowMajorStrides(array->shape, strided->itemSize))
        strided->strides = rowMajorStrides(shape, strided->itemSize);
    else if (array->sparse())
        result.layout = renumbered(array, shape);
    else
        result.layout = inRuns(array, shape);
    return std::make_shared<const Array>(std::move(result));
}

} // namespace tg
