#include "core/formats/arrow/column_array.h"

#include "core/array/block_builder.h"
#include "core/text/json_text.h"
#include "core/work/job.h"

#include <fmt/ranges.h>

#include <charconv>

namespace tg::columnar {
namespace {

Block decimalsAsFloats(const Block& texts) {
    Block numbers = Block::allocate(DType::Float64, texts.shape);
    for (int64_t i = 0; double& number : numbers.writable<double>()) {
        const std::string_view text = texts.stringAt(i++);
        number = 0;
        std::from_chars(text.data(), text.data() + text.size(), number);
    }
    return numbers;
}

std::string timeOfDayText(int64_t ticks, DType dtype) {
    const auto seconds = static_cast<int>(*dtypeNamed("timedelta64[s]"));
    const int digits = 3 * (static_cast<int>(dtype) - seconds);
    const auto perSecond = static_cast<int64_t>(std::pow(10, digits));
    const int64_t whole = ticks / perSecond;
    const std::string fraction =
        ticks % perSecond == 0 ? "" : fmt::format(".{:0{}}", ticks % perSecond, digits);
    return fmt::format("{:02}:{:02}:{:02}{}", whole / 3600, whole / 60 % 60, whole % 60, fraction);
}

template <typename Spell> Block spelt(const Shape& shape, const Spell& spell) {
    BlockBuilder texts(DType::String);
    for (int64_t i = 0, count = elementCount(shape); i < count; ++i)
        texts.addString(spell(i));
    Block block = texts.finish();
    block.shape = shape;
    return block;
}

/// Turns a column's runs into the blocks of its array.
class ColumnDecoder {
public:
    explicit ColumnDecoder(ColumnPlan given) : plan(std::move(given)), column(plan.stored->column) {
        for (const std::string& name : plan.dictionary)
            m_codes.emplace(name, m_codes.size());
    }
    ColumnDecoder(const ColumnDecoder&) = delete;

    const ColumnPlan plan;
    const Column& column;

    DType dtype() const {
        if (!m_codes.empty()) // As pandas has them.
            return m_codes.size() < INT8_MAX    ? DType::Int8
                   : m_codes.size() < INT16_MAX ? DType::Int16
                                                : DType::Int32;
        if (column.meaning == Meaning::Decimal && plan.form == ColumnPlan::Form::Regular)
            return DType::Float64;
        return plan.annotation.periods.value_or(column.dtype);
    }

    /// With a tensor's axes in place of its list.
    Shape shapeOf(Shape lengths) const {
        if (const std::optional<Shape>& tensor = plan.annotation.tensorShape) {
            const std::vector<int64_t>& order = plan.annotation.permutation;
            lengths.pop_back();
            for (size_t axis = 0; axis < tensor->size(); ++axis)
                lengths.push_back((*tensor)[order.empty() ? axis : order[axis]]);
        }
        return lengths;
    }

    /// The stored values of all the run's rows.
    Block cells(const HeldRun& run) const { return arranged(run.cells(0, 0, run.rows(), plan.lengths)); }

    Block item(const HeldRun& run, int64_t row) const {
        const Shape lengths = run.shapeOfRow(row, plan.lengths);
        Block values = run.cells(0, row, 1, lengths);
        values.shape.erase(values.shape.begin());
        return meant(arranged(values));
    }

    Block meant(const Block& stored) const {
        Block values = !m_codes.empty()                     ? codesOf(stored)
                       : dtype() == stored.dtype            ? stored
                       : column.meaning == Meaning::Decimal ? decimalsAsFloats(stored)
                                                            : stored;
        values.dtype = dtype();
        values.validity = stored.validity;
        return values;
    }

    Block rowTexts(const HeldRun& run) const {
        const Block leaves = run.leaves();
        const DTypeKind kind = dtypeKind(column.dtype);
        const auto leafText = [&](int64_t slot) {
            const std::string text = column.meaning == Meaning::TimeOfDay
                                         ? timeOfDayText(leaves.values<int64_t>()[slot], column.dtype)
                                         : leaves.textAt(slot);
            if (kind == DTypeKind::Bool)
                return std::string(text == "True" ? "true" : "false");
            if (kind == DTypeKind::Time || (kind == DTypeKind::String && column.meaning != Meaning::Decimal))
                return jsonString(column.meaning == Meaning::Binary
                                      ? printable(text)
                                      : text + (column.timeZone.empty() ? "" : "Z"));
            return text == "nan" ? "NaN" : text == "inf" ? "Infinity" : text == "-inf" ? "-Infinity" : text;
        };
        return spelt({run.rows()}, [&](int64_t row) { return run.rowText(row, leafText); });
    }

private:
    Block arranged(Block values) const {
        const std::vector<int64_t>& order = plan.annotation.permutation;
        const Shape shape = shapeOf(values.shape);
        if (order.empty() || values.count() == 0) {
            values.shape = shape;
            return values;
        }
        const Shape strides = rowMajorStrides(*plan.annotation.tensorShape);
        const Shape tensor(shape.end() - std::ssize(order), shape.end());
        std::vector<int64_t> positions(values.count());
        for (int64_t i = 0, size = elementCount(tensor); i < std::ssize(positions); ++i) {
            if (i >= size) {
                positions[i] = positions[i - size] + size;
                continue;
            }
            const Index index = unravel(i, tensor);
            for (size_t axis = 0; axis < order.size(); ++axis)
                positions[i] += index[axis] * strides[order[axis]];
        }
        return gathered(values, positions, shape);
    }

    Block codesOf(const Block& strings) const {
        Block codes = Block::allocate(dtype(), strings.shape);
        const auto fill = [&]<typename T>(std::span<T> out) {
            for (int64_t i = 0; i < std::ssize(out); ++i) {
                const auto found = strings.isMissing(i) ? m_codes.begin() : m_codes.find(strings.stringAt(i));
                if (found == m_codes.end())
                    fail(ErrorKind::Damaged, "it is damaged: a value is not in its dictionary");
                out[i] = static_cast<T>(found->second);
            }
        };
        codes.dtype == DType::Int8    ? fill(codes.writable<int8_t>())
        : codes.dtype == DType::Int16 ? fill(codes.writable<int16_t>())
                                      : fill(codes.writable<int32_t>());
        return codes;
    }

    std::unordered_map<std::string_view, size_t> m_codes;
};

using DecoderPtr = std::shared_ptr<const ColumnDecoder>;

Block withoutValidity(Block values) {
    values.validity = {};
    return values;
}

Array regularArray(const DecoderPtr& decoder) {
    const StoredColumnPtr& stored = decoder->plan.stored;
    const Column& column = stored->column;
    const Shape cell = decoder->shapeOf(decoder->plan.lengths);
    const bool hasText = column.meaning == Meaning::Decimal || column.meaning == Meaning::TimeOfDay;
    const bool isGappy = column.values != Presence::Whole;
    const auto cells = [decoder, isShared = hasText || isGappy](int64_t chunk, Job& job) {
        const StoredColumn& from = *decoder->plan.stored;
        return decoder->cells(isShared ? from.cached(chunk, job) : from.read(chunk, job));
    };
    Array array = chunkedLike(stored, decoder->dtype(), cell, [=](int64_t chunk, Job& job) {
        return withoutValidity(decoder->meant(cells(chunk, job)));
    });
    if (isGappy) {
        array.validity = std::make_shared<const Array>(
            chunkedLike(stored, DType::Bool, cell, [=](int64_t chunk, Job& job) {
                const Block values = cells(chunk, job);
                return marksOf({values.validity.data(), static_cast<size_t>(values.validity.size())},
                               values.shape);
            }));
    }
    if (hasText) {
        array.exactText = std::make_shared<const Array>(
            chunkedLike(stored, DType::String, cell, [=](int64_t chunk, Job& job) {
                const Block values = withoutValidity(cells(chunk, job));
                return values.dtype == DType::String ? values : spelt(values.shape, [&](int64_t i) {
                    return timeOfDayText(values.values<int64_t>()[i], values.dtype);
                });
            }));
    }
    if (const std::vector<std::string>& names = decoder->plan.annotation.axisNames; !names.empty()) {
        array.axes.resize(array.shape.size() - names.size());
        for (const std::string& name : names)
            array.axes.push_back({.name = name});
    }
    return array;
}

Array irregularArray(const DecoderPtr& decoder) {
    const StoredColumnPtr stored = decoder->plan.stored;
    Array array{.name = nameOf(stored->column), .dtype = decoder->dtype(), .shape = {stored->file().rows()}};
    if (decoder->plan.form == ColumnPlan::Form::Text) {
        array = chunkedLike(stored, DType::String, {}, [=](int64_t chunk, Job& job) {
            return decoder->rowTexts(stored->cached(chunk, job));
        });
    } else {
        array.layout = Items{[=](const Range& rows, Job& job) {
            std::vector<Block> items;
            stored->forEachRow(
                rows.count, [&](int64_t i) { return rows.at(i); }, job,
                [&](int64_t, const Result<HeldRun>& run, int64_t row) {
                    items.push_back(run ? decoder->item(*run, row) : throw run.error());
                });
            return items;
        }};
    }
    if (stored->column.rows != Presence::Whole) {
        array.validity =
            std::make_shared<const Array>(chunkedLike(stored, DType::Bool, {}, [=](int64_t chunk, Job& job) {
                const HeldRun run = stored->cached(chunk, job);
                return marksOf(run.levels[0].validity, {run.rows()});
            }));
    }
    return array;
}

} // namespace

std::string nameOf(const Column& column) {
    return fmt::to_string(fmt::join(column.path, "/"));
}

Block marksOf(std::span<const uint8_t> validity, Shape shape) {
    Block marks = Block::allocate(DType::Bool, std::move(shape));
    if (validity.empty())
        std::ranges::fill(marks.data.writable(), 1);
    else
        std::ranges::transform(validity, marks.data.writable().begin(),
                               [](uint8_t mark) { return mark != 0; });
    return marks;
}

Array chunkedLike(const StoredColumnPtr& stored, DType dtype, const Shape& cell,
                  const std::function<Block(int64_t, Job&)>& decode) {
    Shape shape{stored->file().rows()};
    shape.insert(shape.end(), cell.begin(), cell.end());
    validateShape(shape, std::max<int64_t>(1, dtypeSize(dtype)));
    Chunked layout{rowMajorGrid(shape, INT64_MAX)};
    layout.grid[0] = stored->cuts();
    layout.chunkAt = [stored, decode](const Index& at, Job& job) -> Chunk {
        // The chunk may have been decoded for a picture, which does not wait for the checksum of a zip.
        if (job.priority() == Priority::Background && at[0] + 1 == stored->cuts().parts())
            stored->file().served.bytes().verify(job);
        return EncodedChunk{stored->chunkBytes(at[0]),
                            [decode, chunk = at[0]](Job& reader) { return decode(chunk, reader); }};
    };
    layout.remote = stored->file().isRemote();
    return {.name = nameOf(stored->column), .dtype = dtype, .shape = shape, .layout = std::move(layout)};
}

Array arrayOfColumn(ColumnPlan given) {
    const auto decoder = std::make_shared<const ColumnDecoder>(std::move(given));
    const ColumnPlan& plan = decoder->plan;
    const Column& column = decoder->column;
    Array array = plan.form == ColumnPlan::Form::Regular ? regularArray(decoder) : irregularArray(decoder);
    array.storage = {.codec = column.codec, .storedBytes = column.storedBytes};
    array.header = {{"type", column.typeName}};
    if (!column.extension.empty())
        array.header.emplace_back("extension", column.extension);
    array.notes = plan.annotation.notes;
    array.isAuxiliary = plan.annotation.isIndex;
    if (plan.form == ColumnPlan::Form::Text) {
        array.notes.emplace_back("Its lists of lists need not form arrays, so each row is given as JSON.");
        return array;
    }
    if (column.meaning == Meaning::Decimal)
        array.header.append({{"precision", column.precision}, {"scale", column.scale}});
    array.isBinary = column.meaning == Meaning::Binary;
    array.timeZone = column.timeZone;
    array.categories = plan.annotation.categories;
    if (!plan.dictionary.empty()) {
        array.header.emplace_back("dictionary entries", ItemCount{std::ssize(plan.dictionary)});
        if (column.isOrdered)
            array.header.emplace_back("ordered", true);
        Categories names;
        for (const std::string& name : plan.dictionary)
            names.emplace_hint(names.end(), names.size(), name);
        array.categories = std::make_shared<const Categories>(std::move(names));
    }
    return array;
}

Array unreadableColumn(const Column& column, int64_t rows, const Error& reason) {
    const std::string type = column.typeName.substr(0, column.typeName.find_first_of("<(["));
    return {.name = nameOf(column), .shape = {rows}, .layout = Unreadable{reason, printable(type)}};
}

} // namespace tg::columnar
