#include "core/formats/pickle/values/pandas_values.h"

#include "core/array/block_builder.h"
#include "core/array/convert.h"
#include "core/engine/computed_layout.h"
#include "core/engine/slicer.h"
#include "core/formats/pickle/values/arrow_values.h"
#include "core/text/text.h"

#include <set>

namespace tg::pickle {
namespace {

using Kind = Value::Kind;

constexpr size_t longestLabel = 1000;

[[noreturn]] void failBlocks(std::string_view why) {
    fail(ErrorKind::Damaged, "pandas' description of it is damaged: {}", why);
}

/// The first of these members that a dict has. pandas has renamed many.
const Value& firstMember(const Value& dict, std::initializer_list<std::string_view> names) {
    const auto* name =
        std::ranges::find_if(names, [&](auto key) { return !dict.member(key).is(Kind::None); });
    return dict.member(name != names.end() ? *name : *names.begin());
}

bool isIndex(const Value& value) {
    return value.called().starts_with("pandas.") && value.className().starts_with("_new_");
}

/// Without its module. Indexes and most arrays are made by a function that is given their class.
std::string_view pandasClassOf(const Value& value) {
    if (!isIndex(value) && !value.className().starts_with("__pyx_unpickle_"))
        return value.className();
    const std::string_view name = value.argument(0).text;
    return name.substr(name.rfind('.') + 1, 100);
}

/// As Python's `range`.
Range rangeBetween(int64_t start, int64_t stop, int64_t step) {
    __extension__ using Wide = __int128;
    const Wide distance = step > 0 ? Wide{stop} - start : Wide{start} - stop;
    const Wide stride = step > 0 ? step : -Wide{step};
    if (step == 0 || distance > INT64_MAX)
        failBlocks("a range has no end");
    return {start, step, distance > 0 ? static_cast<int64_t>((distance + stride - 1) / stride) : 0};
}

std::optional<Range> rangeOfIndex(const Value& index) {
    if (pandasClassOf(index) != "RangeIndex")
        return std::nullopt;
    const auto number = [&](std::string_view name) {
        const Value& value = index.argument(1).member(name);
        if (!value.is(Kind::Integer))
            failBlocks("a range is not of integers");
        return value.number;
    };
    return rangeBetween(number("start"), number("stop"), number("step"));
}

bool onlyNumbersRows(const Value& index) {
    const std::optional<Range> range = rangeOfIndex(index);
    return range && range->start == 0 && range->step == 1 && index.argument(1).member("name").is(Kind::None);
}

Array arrayOfRange(Range range) {
    validateShape({range.count}, 8);
    const auto compute = [range](const Box& box, Job&) {
        Block block = Block::allocate(DType::Int64, shapeOf(box));
        for (int64_t i = 0; i < box[0].count; ++i)
            block.writable<int64_t>()[i] = range.at(box[0].at(i));
        return block;
    };
    return {.dtype = DType::Int64,
            .shape = {range.count},
            .layout = computedLayout(rowMajorGrid({range.count}, 64 * KiB), {{}, 8, compute})};
}

std::string labelOf(const Value& name) {
    if (name.is(Kind::Text))
        return std::string(name.text.substr(0, longestLabel));
    return name.text.size() <= longestLabel ? pythonLiteral(name) : "";
}

/// The axes of a DataFrame or a Series, and the blocks of its columns.
struct Manager {
    explicit Manager(const Value& object) {
        const Value& manager = firstMember(object.at(Value::State), {"_mgr", "_data"});
        // A Series, and a DataFrame before pandas 1.3, have a state in place of arguments.
        const Value& state = manager.at(Value::State).at(3).member("0.14.1");
        const bool hasState = state.is(Kind::Dict);
        axes = hasState ? &state.member("axes") : &manager.argument(1);
        const Value& list = hasState ? state.member("blocks") : manager.argument(0);
        if (!axes->isSequence() || !list.isSequence())
            fail(ErrorKind::Unsupported, "this form of pandas' pickles is not supported");
        for (const Value* block : list.items) {
            blocks.emplace_back(hasState ? &block->member("values") : &block->argument(0),
                                hasState ? &block->member("mgr_locs") : &block->argument(1));
        }
    }

    const Value* axes;
    /// The values of each, and which columns those are.
    std::vector<std::pair<const Value*, const Value*>> blocks;
};

std::vector<int64_t> placesOf(const Value& placement, int64_t columns, NumpyValues& numpy) {
    std::vector<int64_t> places;
    if (isNumpyArray(placement)) {
        const Array array = numpy.arrayOf(placement);
        if (array.problem() || dtypeKind(array.dtype) != DTypeKind::Signed ||
            elementCount(array.shape) > columns)
            failBlocks("a block does not say which columns it holds");
        const Block numbers = widened(numpy.readWhole(array), DType::Int64);
        return {numbers.values<int64_t>().begin(), numbers.values<int64_t>().end()};
    }
    const Value& stop = placement.argument(1);
    const Range range = rangeBetween(placement.argument(0).number, stop.is(Kind::None) ? -1 : stop.number,
                                     placement.argument(2).number);
    if (placement.className() != "slice" || range.count > columns)
        failBlocks("a block does not say which columns it holds");
    for (int64_t i = 0; i < range.count; ++i)
        places.push_back(range.at(i));
    return places;
}

Array orUnreadable(const std::function<Array()>& describe) {
    Result<Array> array = attempt(describe);
    return array ? std::move(*array) : Array{.layout = Unreadable{array.error(), "unknown"}};
}

/// Gives an unreadable array the length of the others, and says what that is.
int64_t agreedLength(std::vector<Array>& arrays, std::optional<int64_t> length) {
    for (const Array& array : arrays) {
        if (!array.shape.empty() &&
            std::exchange(length, array.shape[0]).value_or(array.shape[0]) != array.shape[0])
            failBlocks("its columns and its index differ in length");
    }
    for (Array& array : arrays) {
        if (array.shape.empty())
            array.shape = {length.value_or(0)};
    }
    return length.value_or(0);
}

/// A period of one of NumPy's units counts from 1970, as a datetime64 does.
DType dtypeOfPeriods(const Value& dtype) {
    const std::string_view name = dtype.argument(0).text;
    constexpr std::array<std::pair<std::string_view, std::string_view>, 10> units{{{"Y-DEC", "Y"},
                                                                                   {"A-DEC", "Y"},
                                                                                   {"M", "M"},
                                                                                   {"D", "D"},
                                                                                   {"h", "h"},
                                                                                   {"H", "h"},
                                                                                   {"min", "m"},
                                                                                   {"T", "m"},
                                                                                   {"s", "s"},
                                                                                   {"S", "s"}}};
    for (const auto& [frequency, unit] : units) {
        if (name == fmt::format("period[{}]", frequency))
            return std::get<NumpyItemType>(parseNumpyType(fmt::format("M8[{}]", unit))).dtype;
    }
    if (name.empty())
        fail(ErrorKind::Unsupported, "periods that pandas saved before version 2 are not supported");
    fail(ErrorKind::Unsupported, "pandas' dtype {} is not supported", inQuotes(name.substr(0, 100)));
}

void setZone(Array& times, const Value& tzinfo) {
    if (tzinfo.is(Kind::None) || dtypeKind(times.dtype) != DTypeKind::Time)
        return;
    times.timeZone = zoneOf(tzinfo);
    if (times.timeZone.empty()) {
        times.timeZone = "UTC";
        times.notes.emplace_back("The times are shown in UTC, as the name of their zone is not stored.");
    }
}

} // namespace

bool isDataFrame(const Value& value) {
    return value.is(Kind::Object) && value.at(Value::State).member("_typ").text == "dataframe";
}

bool isSeries(const Value& value) {
    return value.is(Kind::Object) && value.at(Value::State).member("_typ").text == "series";
}

bool isPandasArray(const Value& value) {
    if (!value.called().starts_with("pandas."))
        return false;
    const std::string_view kind = pandasClassOf(value);
    return isIndex(value) || kind.ends_with("Array") || kind == "Categorical";
}

Array PandasValues::rowOf(const Value& ndarray, Row row) {
    if (!isNumpyArray(ndarray))
        failBlocks("an array is missing");
    const Shape shape = NumpyParts(ndarray).shape();
    validateShape(shape, 8);
    if (shape.empty() || shape.size() > 2 || (shape.size() == 2 ? shape[0] : 1) != row.count)
        failBlocks("a block does not have the shape of its columns");
    if (holdsObjects(ndarray)) {
        const ValueSpan objects = NumpyParts(ndarray).values->items;
        if (std::ssize(objects) != elementCount(shape))
            failBlocks("a block's objects do not fill its shape");
        return m_objects.columnOf(objects.subspan(row.position * shape.back(), shape.back()));
    }
    Array array = m_numpy.arrayOf(ndarray);
    array.header = {};
    if (array.shape.size() == 2) {
        array.shape = {shape[1]};
        if (auto* layout = std::get_if<Strided>(&array.layout)) {
            layout->offset += row.position * layout->strides[0];
            layout->strides = {layout->strides[1]};
        }
    }
    return array;
}

Array PandasValues::valuesOf(const Value& values, Row row, int depth) {
    if (isNumpyArray(values))
        return rowOf(values, row);
    const std::string_view kind = pandasClassOf(values);
    const Value& state = values.at(Value::State);
    if (constexpr int deepestIndex = 4; depth > deepestIndex)
        failBlocks("its categories have categories");
    if (row.count == 1 && (kind == "IntegerArray" || kind == "FloatingArray" || kind == "BooleanArray")) {
        Array array = rowOf(state.member("_data"), {});
        const Array mask = rowOf(state.member("_mask"), {});
        if (mask.shape != array.shape || mask.dtype != DType::Bool)
            failBlocks("a mask does not match its values");
        array.validity = m_numpy.validityFrom(mask);
        return array;
    }
    if (row.count == 1 && kind.starts_with("Arrow"))
        return arrowArrayOf(firstMember(state, {"_pa_array", "_data"}), m_numpy);
    return backedValuesOf(values, kind, row, depth);
}

/// The kinds that are one NumPy array and a dtype which says what that means.
Array PandasValues::backedValuesOf(const Value& values, std::string_view kind, Row row, int depth) {
    constexpr std::array kinds{"Categorical", "DatetimeArray",       "TimedeltaArray", "PeriodArray",
                               "StringArray", "NumpyExtensionArray", "PandasArray"};
    if (std::ranges::count(kinds, kind) == 0)
        fail(ErrorKind::Unsupported, "pandas' {} is not supported", printable(kind.substr(0, 100)));
    const Value& state = values.at(Value::State);
    const size_t position = isNumpyArray(state.at(0)) ? 0 : 1;
    const bool isDict = state.is(Kind::Dict);
    const Value& dtype = isDict ? state.member("_dtype") : state.at(1 - position);
    Array array =
        rowOf(isDict ? firstMember(state, {"_ndarray", "_data", "_codes"}) : state.at(position), row);
    if (array.problem())
        return array;
    if (const Value& described = dtype.at(Value::State); kind == "Categorical") {
        const Value& categories = firstMember(described, {"categories", "_categories"});
        return decoded(std::move(array), indexValuesOf(categories, depth + 1), true);
    } else if (kind == "DatetimeArray") {
        setZone(array, firstMember(described, {"tz", "_tz"}));
    } else if (kind == "PeriodArray") {
        if (array.dtype != DType::Int64 || !std::holds_alternative<Strided>(array.layout))
            failBlocks("its periods are not integers");
        array.dtype = dtypeOfPeriods(dtype);
    }
    return array;
}

/// A code of -1 is a missing value. With `keepsCodes`, levels that are strings become the names of classes.
Array PandasValues::decoded(Array codes, const Array& levels, bool keepsCodes) {
    for (const Array* part : {&std::as_const(codes), &levels}) {
        if (const Error* problem = part->problem())
            throw problem->within("its categories");
        if (part->items() || part->shape.size() != 1)
            fail(ErrorKind::Unsupported, "categories that are tuples are not supported");
    }
    if (dtypeKind(codes.dtype) != DTypeKind::Signed || codes.validity)
        failBlocks("its codes are not integers");
    const Block values = m_numpy.readWhole(levels);
    const Block stored = m_numpy.readWhole(codes);
    Block isMissing = Block::allocate(DType::Bool, codes.shape);
    for (int64_t done = 0, size = dtypeSize(stored.dtype); done < codes.shape[0]; done += 64 * KiB) {
        const int64_t count = std::min(64 * KiB, codes.shape[0] - done);
        const Block run =
            widened({stored.dtype, {count}, stored.data.part(done * size, count * size)}, DType::Int64);
        for (int64_t i = done; const int64_t code : run.values<int64_t>()) {
            if (code >= values.count())
                failBlocks("a code has no category");
            isMissing.writable<uint8_t>()[i++] = code < 0 || values.isMissing(code) ? 1 : 0;
        }
    }
    Array array = inMemory(stored);
    if (keepsCodes && values.dtype == DType::String) {
        Categories names;
        for (int64_t i = 0; i < values.count(); ++i)
            names.emplace_hint(names.end(), i, values.stringAt(i));
        array.layout = codes.layout;
        array.categories = std::make_shared<const Categories>(std::move(names));
    } else if (values.count() > 0) {
        const auto numbers = std::make_shared<const Array>(std::move(array));
        array = mapped(numbers, values.dtype, [numbers, values](const Box& box, Job& job) {
            const Block run = widened(readBox(*numbers, box, job), DType::Int64);
            BlockBuilder taken(values.dtype);
            for (const int64_t code : run.values<int64_t>())
                taken.add(values, std::max<int64_t>(code, 0));
            return taken.finish();
        });
        array.timeZone = levels.timeZone;
        array.categories = levels.categories;
    }
    array.validity = m_numpy.validityFrom(inMemory(isMissing));
    return array;
}

Array PandasValues::indexValuesOf(const Value& index, int depth) {
    if (const std::optional<Range> range = rangeOfIndex(index))
        return arrayOfRange(*range);
    const Value& described = index.argument(1);
    // Before pandas 1.0, the data of these did not say what it was.
    if (!isIndex(index) || described.member("data").is(Kind::None) ||
        (isNumpyArray(described.member("data")) && pandasClassOf(index) == "PeriodIndex"))
        fail(ErrorKind::Unsupported, "pandas' {} is not supported",
             printable(pandasClassOf(index).substr(0, 100)));
    Array array = valuesOf(described.member("data"), {}, depth);
    setZone(array, described.member("tz"));
    return array;
}

/// Each has the name that it was given, or else none.
std::vector<Array> PandasValues::levelsOf(const Value& index) {
    const Value& described = index.argument(1);
    const Value& codes = firstMember(described, {"codes", "labels"});
    const bool isMulti = pandasClassOf(index) == "MultiIndex";
    if (isMulti && (codes.items.empty() || std::ssize(codes.items) > limits::rank))
        failBlocks("its index has no levels, or too many");
    std::vector<Array> levels;
    for (size_t i = 0; i < (isMulti ? codes.items.size() : 1); ++i) {
        levels.push_back(orUnreadable([&] {
            if (!isMulti)
                return indexValuesOf(index, 0);
            const Array level = indexValuesOf(described.member("levels").at(i), 1);
            return decoded(rowOf(codes.at(i), {}), level, false);
        }));
        if (const Value& name = isMulti ? described.member("names").at(i) : described.member("name");
            !name.is(Kind::None))
            levels.back().name = labelOf(name);
    }
    return levels;
}

std::vector<std::string> PandasValues::labelsOf(const Value& index) {
    std::vector<std::string> labels;
    const auto makeRoom = [&](int64_t count) {
        if (count > limits::tableColumns)
            fail(ErrorKind::OverLimit, "its {} columns are over the limit of {}", formatCount(count),
                 formatCount(limits::tableColumns));
        labels.resize(count);
    };
    // Labels may be of any mixture of classes.
    if (const Value& data = index.argument(1).member("data"); holdsObjects(data)) {
        const std::vector<Value*>& objects = NumpyParts(data).values->items;
        makeRoom(std::ssize(objects));
        for (size_t i = 0; i < labels.size(); ++i) {
            if (objects[i]->is(Kind::Object)) {
                const Array one = m_objects.columnOf({&objects[i], 1});
                const bool isValue = one.isRegular() && !one.problem() && one.shape.size() == 1;
                labels[i] = isValue ? m_numpy.readWhole(one).textAt(0) : fmt::format("#{}", i);
            } else {
                labels[i] = labelOf(*objects[i]);
            }
            // A bare position could be taken for another column's label.
            labels[i] = labels[i].empty() ? fmt::format("#{}", i) : labels[i];
        }
        return labels;
    }
    std::vector<Array> levels = levelsOf(index);
    makeRoom(agreedLength(levels, std::nullopt));
    for (const Array& level : levels) {
        if (level.shape.size() != 1)
            fail(ErrorKind::Unsupported, "levels of column names that are tuples are not supported");
        const Block values = within("the names of its columns", [&] { return m_numpy.readWhole(level); });
        const Block codes = level.categories ? widened(values, DType::Int64) : Block();
        for (int64_t i = 0; i < std::ssize(labels); ++i) {
            const std::string part = values.isMissing(i) ? "nan"
                                     : level.categories  ? level.categories->at(codes.values<int64_t>()[i])
                                                         : values.textAt(i);
            labels[i] += (labels[i].empty() || part.empty() ? "" : "/") + part.substr(0, longestLabel);
        }
    }
    for (size_t i = 0; i < labels.size(); ++i)
        labels[i] = labels[i].empty() ? fmt::format("#{}", i) : labels[i];
    return labels;
}

Frame PandasValues::frameOf(const Value& dataFrame) {
    const Manager manager(dataFrame);
    const std::vector<std::string> labels = labelsOf(manager.axes->at(0));
    const Value& index = manager.axes->at(1);
    Frame frame{.columns = onlyNumbersRows(index) ? std::vector<Array>() : levelsOf(index)};
    const size_t levels = frame.columns.size();
    const std::set<std::string_view> taken(labels.begin(), labels.end());
    for (size_t i = 0; i < levels; ++i) {
        std::string& name = frame.columns[i].name;
        if (name.empty()) // As `reset_index` names them.
            name = levels == 1 ? "index" : fmt::format("level_{}", i);
        while (taken.contains(name))
            name += " (index)";
    }
    frame.columns.resize(levels + labels.size());
    std::vector<bool> isFilled(labels.size());
    for (const auto& block : manager.blocks) {
        const std::vector<int64_t> places = placesOf(*block.second, std::ssize(labels), m_numpy);
        for (int64_t row = 0; const int64_t place : places) {
            if (place < 0 || place >= std::ssize(labels) || isFilled[place])
                failBlocks("its blocks do not hold each column once");
            isFilled[place] = true;
            Array& column = frame.columns[levels + place];
            column = orUnreadable([&] { return valuesOf(*block.first, {row, std::ssize(places)}, 0); });
            column.name = labels[place];
            ++row;
        }
    }
    if (std::ranges::count(isFilled, false) > 0)
        failBlocks("its blocks do not hold each column once");
    const std::optional<Range> range = rangeOfIndex(index);
    frame.rows = agreedLength(frame.columns, range ? std::optional(range->count) : std::nullopt);
    return frame;
}

std::vector<Array> PandasValues::arraysOf(const Value& seriesOrArray) {
    std::vector<Array> arrays;
    if (isIndex(seriesOrArray)) {
        arrays = levelsOf(seriesOrArray);
    } else if (!isSeries(seriesOrArray)) {
        arrays.push_back(valuesOf(seriesOrArray, {}, 0));
    } else {
        const Manager manager(seriesOrArray);
        if (manager.blocks.size() != 1)
            failBlocks("a Series does not have one block");
        if (!onlyNumbersRows(manager.axes->at(0)))
            arrays = levelsOf(manager.axes->at(0));
        Array values = orUnreadable([&] { return valuesOf(*manager.blocks[0].first, {}, 0); });
        if (const Value& name = firstMember(seriesOrArray.at(Value::State), {"_name", "name"});
            !name.is(Kind::None))
            values.name = labelOf(name);
        arrays.insert(arrays.begin(), std::move(values));
    }
    agreedLength(arrays, std::nullopt);
    return arrays;
}

} // namespace tg::pickle
