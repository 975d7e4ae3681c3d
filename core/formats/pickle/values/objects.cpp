#include "core/formats/pickle/values/objects.h"

#include "core/array/block_builder.h"
#include "core/engine/computed_layout.h"
#include "core/engine/missing_values.h"
#include "core/engine/pictures.h"
#include "core/engine/slicer.h"
#include "core/io/pictures/encoded_picture.h"
#include "core/text/text.h"
#include "core/work/job.h"

#include <fmt/format.h>

#include <chrono>
#include <cmath>

namespace tg::pickle {
namespace {

using Kind = Value::Kind;

/// A short pickle can share one long list among any number of others.
constexpr int64_t mostObjects = 64'000'000;
constexpr int64_t bytesInChunk = 256 * KiB;

bool isPresent(const Block& present, size_t position) {
    return present.values<uint8_t>()[position] != 0;
}

bool areAllPresent(const Block& present) {
    return present.data.text().find('\0') == std::string_view::npos;
}

bool isNullOfPandas(const Value& value) {
    if (value.is(Kind::Global))
        return value.text.starts_with("pandas.") && value.text.ends_with(".NA");
    return value.called().starts_with("pandas.") && value.called().ends_with("_nat_unpickle");
}

std::string_view classOf(const Value& value) {
    constexpr std::array names{"None", "bool",  "int",   "int",  "float",
                               "str",  "bytes", "tuple", "list", "dict"};
    if (const auto kind = static_cast<size_t>(value.kind); kind < names.size())
        return names[kind];
    if (isNumpyArray(value))
        return "numpy.ndarray";
    return value.called().empty() ? "object" : value.called().substr(0, 100);
}

/// Strings that stay where the pickle has them, so that one that is shared is not repeated.
struct Strings {
    std::shared_ptr<const void> owner;
    std::vector<std::string_view> held;
    std::unordered_map<int64_t, ByteSourcePtr> elsewhere;

    int64_t lengthAt(int64_t position) const {
        const auto file = elsewhere.find(position);
        return file != elsewhere.end() ? file->second->sizeBound() : std::ssize(held[position]);
    }

    /// A box of its grid is one run in row-major order.
    Block read(const Box& box, const Shape& shape, Job& job) const {
        int64_t first = 0;
        for (size_t axis = 0; axis < box.size(); ++axis)
            first = first * shape[axis] + box[axis].start;
        BlockBuilder strings(DType::String);
        for (int64_t i = first, end = first + elementCount(shapeOf(box)); i < end; ++i) {
            if (const auto file = elsewhere.find(i); file != elsewhere.end()) {
                strings.addString(file->second->fetch(0, file->second->sizeBound(), job).text());
                file->second->verify(job);
            } else {
                strings.addString(held[i]);
            }
        }
        Block block = strings.finish();
        block.shape = shapeOf(box);
        return block;
    }

    Chunked layoutFor(const Shape& shape) && {
        int64_t longest = 0;
        double total = 0;
        std::vector<int64_t> bounds{0};
        for (int64_t i = 0, filled = 0; i < std::ssize(held); ++i) {
            const int64_t length = lengthAt(i) + 8;
            longest = std::max(longest, length);
            total += static_cast<double>(length);
            if ((filled += length) >= bytesInChunk || i + 1 == std::ssize(held)) {
                bounds.push_back(i + 1);
                filled = 0;
            }
        }
        const auto average = static_cast<int64_t>(total / std::max(1.0, static_cast<double>(held.size())));
        std::vector<AxisCuts> grid = rowMajorGrid(shape, 1 + bytesInChunk / (longest + 1));
        if (shape.size() == 1 && !held.empty())
            grid = {AxisCuts::at(std::move(bounds))};
        const auto shared = std::make_shared<const Strings>(std::move(*this));
        const auto compute = [shared, shape](const Box& box, Job& job) {
            return shared->read(box, shape, job);
        };
        return computedLayout(std::move(grid), {{}, average, compute});
    }
};

/// One of many arrays, in less memory than an Array.
struct Part {
    Shape shape;
    Strided layout;

    Block read(DType dtype, Job& job) const {
        const Array array{.dtype = dtype, .shape = shape, .layout = layout};
        Block block = readUnverified(array, wholeBox(shape), job);
        if (layout.source)
            layout.source->verify(job);
        return block;
    }
};

/// Arrays of numbers that share one shape, along a new first axis.
Array stacked(DType dtype, const std::shared_ptr<const std::vector<Part>>& parts) {
    Shape shape = parts->front().shape;
    const int64_t bytes = elementCount(shape) * dtypeSize(dtype);
    shape.insert(shape.begin(), std::ssize(*parts));
    validateShape(shape, dtypeSize(dtype));
    Chunked layout{rowMajorGrid(shape, INT64_MAX)};
    layout.grid[0] = AxisCuts::every(1 + bytesInChunk / (bytes + 1), shape[0]);
    const auto compute = [dtype, parts, bytes](const Box& box, Job& job) {
        Block block = Block::allocate(dtype, shapeOf(box));
        for (int64_t i = 0; i < box[0].count; ++i)
            std::copy_n((*parts)[box[0].at(i)].read(dtype, job).data.data(), bytes,
                        block.data.writable().data() + i * bytes);
        return block;
    };
    return {.dtype = dtype,
            .shape = shape,
            .layout = computedLayout(layout.grid, {{}, dtypeSize(dtype), compute})};
}

/// The pickle of a record has a Python number for a field of any width.
Array withDeclaredType(Array field, const Value& dtype, NumpyValues& numpy) {
    const auto declared = parseNumpyType(descrOf(dtype));
    const auto* type = std::get_if<NumpyItemType>(&declared);
    if (!type || !field.isRegular() || (field.dtype != DType::Int64 && field.dtype != DType::Float64))
        return field;
    const DTypeKind kind = dtypeKind(type->dtype);
    if (field.dtype == DType::Int64 && kind == DTypeKind::Time) {
        field.dtype = type->dtype;
    } else if (field.dtype == DType::Float64 && type->dtype == DType::Float32) {
        Block narrow = Block::allocate(DType::Float32, field.shape);
        const Block wide = numpy.readWhole(field);
        std::ranges::transform(wide.values<double>(), narrow.writable<float>().begin(),
                               [](double number) { return static_cast<float>(number); });
        field = inMemory(narrow);
    } else if (auto* layout = std::get_if<Strided>(&field.layout);
               layout && field.dtype == DType::Int64 &&
               (kind == DTypeKind::Signed || kind == DTypeKind::Unsigned)) {
        field.dtype = type->dtype; // The low bytes come first.
        layout->itemSize = type->size;
    }
    return field;
}

} // namespace

void Objects::spend(int64_t objects) {
    m_job.checkCancelled();
    if (objects > mostObjects - m_spent)
        fail(ErrorKind::OverLimit, "the pickle's arrays and lists hold more than the limit of {} objects",
             formatCount(mostObjects));
    m_spent += objects;
}

Objects::Sort Objects::sortOf(const Value& value) {
    if (value.is(Kind::Text) || value.is(Kind::Bytes) || value.isEncodedBytes())
        return Sort::String;
    if (value.is(Kind::None) || isNullOfPandas(value))
        return Sort::Missing;
    if (const auto number = m_numbers.numberOf(value))
        return std::isnan(number->real) ? Sort::Nan : Sort::Number;
    if (value.isSequence())
        return Sort::List;
    if (isNumpyScalar(value))
        return m_numpy.arrayOf(value).dtype == DType::String ? Sort::String : Sort::Other;
    if (isNumpyArray(value))
        return isMaskedArray(value) ? Sort::Other : Sort::Array;
    if (value.called() == "datetime.date")
        return Sort::Date;
    // A second argument is a zone.
    return value.called() == "datetime.datetime" && value.argument(1).is(Kind::None) ? Sort::Moment
                                                                                     : Sort::Other;
}

std::optional<Array> Objects::arrayOf(ValueSpan objects, const Shape& shape, Nesting nesting) {
    validateShape(shape, 8);
    if (elementCount(shape) != std::ssize(objects))
        fail(ErrorKind::Damaged, "it has {}, which do not fill its shape {}",
             formatCount(std::ssize(objects), "object"), formatShape(shape));
    spend(std::ssize(objects));
    Sort common = Sort::Nan;
    std::vector<Sort> sorts;
    for (const Value* object : objects) {
        const Sort sort = sorts.emplace_back(sortOf(*object));
        if (sort == Sort::Other || (sort == Sort::Array && nesting != Nesting::Arrays) ||
            (sort >= Sort::List && (nesting == Nesting::Scalars || shape.size() != 1)))
            return std::nullopt;
        if (sort > Sort::Nan && common > Sort::Nan && sort != common && std::min(sort, common) < Sort::List)
            return std::nullopt;
        common = std::max(common, sort);
    }
    Block present = Block::allocate(DType::Bool, shape);
    const Sort lastMissing = common <= Sort::Number ? Sort::Missing : Sort::Nan;
    std::ranges::transform(sorts, present.writable<uint8_t>().begin(),
                           [&](Sort sort) { return sort > lastMissing; });

    std::optional<Array> array;
    if (common <= Sort::Number)
        array = numbersOf(objects, shape, present);
    else if (common == Sort::String)
        array = stringsOf(objects, shape, present);
    else if (common <= Sort::Moment)
        array = timesOf(objects, shape, present);
    else if (common == Sort::List)
        array = listsOf(objects, present);
    if (!array && common >= Sort::List)
        array = arraysOf(objects, present, nesting);
    if (array && !areAllPresent(present))
        array->validity = std::make_shared<const Array>(inMemory(present));
    if (array && array->isBinary && array->shape.size() == 1) {
        const Value& first = *objects[present.data.text().find('\1')];
        if (!isNumpyScalar(first) && !pictureFormatOf(m_numpy.bytesOf(first)->peek(0, 32, m_job)).empty())
            array = picturesIn(std::make_shared<const Array>(std::move(*array)));
    }
    return array;
}

std::optional<Array> Objects::numbersOf(ValueSpan objects, const Shape& shape, const Block& present) {
    std::vector<Numbers::Number> numbers(objects.size());
    std::optional<DType> dtype;
    bool fitsDouble = true;
    for (size_t i = 0; i < objects.size(); ++i) {
        if (const auto number = isPresent(present, i) ? m_numbers.numberOf(*objects[i]) : std::nullopt) {
            numbers[i] = *number;
            dtype = Numbers::commonType(dtype.value_or(number->dtype), number->dtype);
            fitsDouble &= number->fitsDouble();
        }
    }
    if (dtype == DType::Float64 && !fitsDouble)
        return std::nullopt;
    return inMemory(Numbers::blockOf(numbers, dtype.value_or(DType::Float64), shape));
}

Array Objects::stringsOf(ValueSpan objects, const Shape& shape, const Block& present) {
    Strings strings{m_numpy.text(), std::vector<std::string_view>(objects.size())};
    bool isBinary = false;
    for (int64_t i = 0; i < std::ssize(objects); ++i) {
        const Value& object = *objects[i];
        if (!isPresent(present, i))
            continue;
        if (isNumpyScalar(object)) {
            const Block string = m_numpy.readWhole(m_numpy.arrayOf(object));
            strings.elsewhere[i] = memorySource(string.data);
            continue;
        }
        isBinary |= !object.is(Kind::Text);
        if (object.extent || object.isEncodedBytes())
            strings.elsewhere[i] = m_numpy.bytesOf(object);
        else
            strings.held[i] = object.text;
    }
    Array array{.dtype = DType::String, .shape = shape, .layout = std::move(strings).layoutFor(shape)};
    array.isBinary = isBinary;
    return array;
}

std::optional<Array> Objects::timesOf(ValueSpan objects, const Shape& shape, const Block& present) {
    using namespace std::chrono;
    Block times = Block::allocate(DType::Int64, shape);
    bool areDates = true;
    for (size_t i = 0; i < objects.size(); ++i) {
        int64_t& time = times.writable<int64_t>()[i] = INT64_MIN;
        if (!isPresent(present, i))
            continue;
        // Its parts are packed, high bytes first. The top bit of the month tells two equal hours apart.
        const std::string packed = m_numpy.bytesOf(objects[i]->argument(0))->peek(0, 11, m_job);
        const auto at = [&](size_t position) -> int { return static_cast<uint8_t>(packed[position]); };
        areDates = objects[i]->called() == "datetime.date";
        if (packed.size() != (areDates ? 4U : 10U))
            return std::nullopt;
        const year_month_day date = year((at(0) & 0x7f) << 8 | at(1)) / (at(2) & 0x7f) / at(3);
        if (!date.ok())
            return std::nullopt;
        time = sys_days(date).time_since_epoch().count();
        if (!areDates)
            time = (((time * 24 + at(4)) * 60 + at(5)) * 60 + at(6)) * 1'000'000 +
                   (at(7) << 16 | at(8) << 8 | at(9));
    }
    times.dtype = std::get<NumpyItemType>(parseNumpyType(areDates ? "M8[D]" : "M8[us]")).dtype;
    return inMemory(times);
}

std::optional<Array> Objects::listsOf(ValueSpan objects, const Block& present) {
    std::vector<int64_t> starts{0};
    for (size_t i = 0; i < objects.size(); ++i)
        starts.push_back(starts.back() + (isPresent(present, i) ? std::ssize(objects[i]->items) : 0));
    spend(starts.back());
    std::vector<Value*> all;
    for (size_t i = 0; i < objects.size(); ++i) {
        if (isPresent(present, i))
            all.insert(all.end(), objects[i]->items.begin(), objects[i]->items.end());
    }
    const auto isAsLongAsFirst = [&](const Value* list) { return std::ssize(list->items) == starts[1]; };
    if (areAllPresent(present) && starts[1] > 0 && std::ranges::all_of(objects, isAsLongAsFirst))
        return arrayOf(all, {std::ssize(objects), starts[1]}, Nesting::Scalars);
    std::optional<Array> joined = arrayOf(all, {std::ssize(all)}, Nesting::Scalars);
    if (!joined || joined->pictures())
        return std::nullopt;
    Array lists{.dtype = joined->dtype, .shape = {std::ssize(objects)}};
    lists.isBinary = joined->isBinary;
    const auto shared =
        std::make_shared<const std::pair<Array, std::vector<int64_t>>>(std::move(*joined), std::move(starts));
    lists.layout = Items{[shared](const Range& range, Job& job) {
        const auto& [values, bounds] = *shared;
        std::vector<Block> items;
        for (int64_t i = 0; i < range.count; ++i) {
            const int64_t start = bounds[range.at(i)];
            items.push_back(readWithValidity(values, {{start, 1, bounds[range.at(i) + 1] - start}}, job));
        }
        return items;
    }};
    return lists;
}

std::optional<Array> Objects::arraysOf(ValueSpan objects, const Block& present, Nesting nesting) {
    spend(8 * std::ssize(objects));
    const auto parts = std::make_shared<std::vector<Part>>(objects.size(), Part{{0}});
    std::optional<DType> common;
    for (size_t i = 0; i < objects.size(); ++i) {
        const Value& object = *objects[i];
        if (!isPresent(present, i) || (object.isSequence() && object.items.empty()))
            continue;
        if (object.isSequence() ? !m_numbers.isRegular(object) : nesting != Nesting::Arrays)
            return std::nullopt;
        Array item = object.isSequence() ? m_numbers.arrayOf(object) : m_numpy.arrayOf(object);
        if (item.problem() || common.value_or(item.dtype) != item.dtype)
            return std::nullopt;
        common = item.dtype;
        (*parts)[i] = {std::move(item.shape), std::get<Strided>(std::move(item.layout))};
    }
    const DType dtype = common.value_or(DType::Float64);
    const auto isLikeFirst = [&](const Part& part) { return part.shape == parts->front().shape; };
    if (dtype != DType::String && areAllPresent(present) && std::ranges::all_of(*parts, isLikeFirst))
        return stacked(dtype, parts);
    const auto read = [dtype, parts](const Range& range, Job& job) {
        std::vector<Block> items;
        for (int64_t i = 0; i < range.count; ++i)
            items.push_back((*parts)[range.at(i)].read(dtype, job));
        return items;
    };
    return Array{.dtype = dtype, .shape = {std::ssize(objects)}, .layout = Items{read}};
}

Array Objects::columnOf(ValueSpan objects) {
    const Shape shape{std::ssize(objects)};
    std::optional<Array> array = arrayOf(objects, shape, Nesting::Arrays);
    return array ? std::move(*array) : refusal(objects, shape);
}

std::optional<Frame> Objects::frameOfMatrix(ValueSpan objects, const Shape& shape, Nesting nesting) {
    if (shape.size() != 2 || shape[1] > limits::tableColumns || objects.empty())
        return std::nullopt;
    Frame frame{shape[0]};
    std::vector<Value*> cells(shape[0]);
    for (int64_t column = 0; column < shape[1]; ++column) {
        for (int64_t row = 0; row < shape[0]; ++row)
            cells[row] = objects[row * shape[1] + column];
        std::optional<Array> array = arrayOf(cells, {shape[0]}, nesting);
        if (!array)
            return std::nullopt;
        frame.columns.push_back(std::move(*array));
    }
    return frame;
}

std::optional<Frame> Objects::frameOfRows(ValueSpan rows, Nesting nesting) {
    if (rows.empty() || (!rows[0]->is(Kind::Dict) && !rows[0]->isSequence()))
        return std::nullopt;
    const bool areDicts = rows[0]->is(Kind::Dict);
    std::unordered_map<std::string_view, size_t> positions;
    size_t width = areDicts ? 0 : rows[0]->items.size();
    for (const Value* row : rows) {
        if (areDicts ? !row->is(Kind::Dict) : !row->isSequence() || row->items.size() != width)
            return std::nullopt;
        spend(std::ssize(row->items) / 2);
        for (size_t i = 0; areDicts && i < row->items.size(); i += 2) {
            if (constexpr size_t longestName = 1000;
                !row->at(i).is(Kind::Text) || row->at(i).text.size() > longestName)
                return std::nullopt;
            width += positions.try_emplace(row->at(i).text, width).second ? 1 : 0;
        }
        // Dicts with keys of their own, such as counts of words, are no records.
        if (areDicts && width > 16 + rows[0]->items.size())
            return std::nullopt;
    }
    const Shape shape{std::ssize(rows), static_cast<int64_t>(width)};
    spend(elementCount(shape));
    std::vector<Value*> cells(elementCount(shape), &m_none);
    for (size_t row = 0; row < rows.size(); ++row) {
        const std::vector<Value*>& items = rows[row]->items;
        for (size_t i = areDicts ? 1 : 0; i < items.size(); i += areDicts ? 2 : 1)
            cells[row * width + (areDicts ? positions[items[i - 1]->text] : i)] = items[i];
    }
    std::optional<Frame> frame = frameOfMatrix(cells, shape, nesting);
    for (const auto& [name, position] : positions) {
        if (frame)
            frame->columns[position].name = name;
    }
    return frame;
}

std::vector<Array> Objects::fieldsOfRecords(ValueSpan records, const Shape& shape, const Value& dtype) {
    const std::vector<RecordField> fields = fieldsOf(dtype);
    spend(64 * std::ssize(fields));
    std::vector<Array> arrays;
    std::vector<Value*> cells(records.size());
    for (size_t position = 0; position < fields.size(); ++position) {
        for (size_t i = 0; i < records.size(); ++i) {
            if (!records[i]->isSequence() || records[i]->items.size() != fields.size())
                fail(ErrorKind::Damaged, "a record does not have a value for each of its fields");
            cells[i] = records[i]->items[position];
        }
        const Value& type = *fields[position].dtype;
        // The tuple of an inner record would pass for a list.
        std::optional<Array> array =
            arrayOf(cells, shape, isRecord(type) ? Nesting::Scalars : Nesting::Arrays);
        arrays.push_back(array ? withDeclaredType(std::move(*array), type, m_numpy) : refusal(cells, shape));
        arrays.back().name = fields[position].name;
    }
    return arrays;
}

Array Objects::refusal(ValueSpan objects, const Shape& shape) {
    constexpr size_t mostClasses = 4;
    std::vector<std::string_view> classes;
    for (size_t i = 0; i < objects.size() && classes.size() < mostClasses; ++i) {
        if (const std::string_view name = classOf(*objects[i]); std::ranges::count(classes, name) == 0)
            classes.push_back(name);
    }
    const std::string reason =
        fmt::format("its pickled objects ({}) are not all numbers, strings, dates or arrays of one dtype",
                    printable(fmt::format("{}", fmt::join(classes, ", "))));
    return {.shape = shape, .layout = Unreadable{Error(ErrorKind::Unsupported, reason), "object"}};
}

} // namespace tg::pickle
