#include "core/formats/arrow/output_column.h"

#include "core/engine/missing_values.h"
#include "core/engine/pictures.h"
#include "core/formats/arrow/annotations.h"

#include <chrono>

namespace tg::columnar {
namespace {

std::string_view timeUnitOf(DType dtype) {
    return timeUnits[(static_cast<int>(dtype) - static_cast<int>(DType::DateTime)) % timeUnits.size()];
}

/// The nearest that Parquet has, and that holds each value exactly.
DType storableTime(DType dtype) {
    const bool isSpan = dtype >= DType::TimeDelta;
    const std::string_view unit = timeUnitOf(dtype);
    const bool isCalendar = unit == "Y" || unit == "M";
    if (unit.empty() || unit == "ps" || unit == "fs" || unit == "as" || (isSpan && isCalendar))
        fail(ErrorKind::Unsupported, "Parquet has no type for {}", dtypeName(dtype));
    if (!isSpan && (isCalendar || unit == "W" || unit == "D"))
        return *dtypeNamed("datetime64[D]");
    return unit.ends_with('s') ? dtype : *dtypeNamed(isSpan ? "timedelta64[s]" : "datetime64[s]");
}

int64_t ticksIn(DType target, int64_t ticks, DType dtype) {
    using namespace std::chrono;
    const std::string_view unit = timeUnitOf(dtype);
    if (unit == "Y" || unit == "M") {
        if (std::abs(ticks) > (unit == "Y" ? 30'000 : 360'000))
            fail(ErrorKind::OverLimit, "a date is beyond what Parquet can hold");
        return sys_days((1970y / January + months(unit == "Y" ? 12 * ticks : ticks)) / 1)
            .time_since_epoch()
            .count();
    }
    const auto secondsIn = [](std::string_view name) {
        return name == "W" ? 604'800 : name == "D" ? 86'400 : name == "h" ? 3'600 : name == "m" ? 60 : 1;
    };
    int64_t result = 0;
    if (__builtin_mul_overflow(ticks, secondsIn(unit) / secondsIn(timeUnitOf(target)), &result))
        fail(ErrorKind::OverLimit, "a time is beyond what Parquet can hold");
    return result;
}

template <typename T> void appendNumber(Run& run, T number) {
    const auto* bytes = reinterpret_cast<const char*>(&number);
    run.values.insert(run.values.end(), bytes, bytes + sizeof number);
}

/// Marks the next slot of a level.
void addSlot(Run::Level& level, bool isPresent) {
    if (!isPresent || !level.validity.empty()) {
        level.validity.resize(level.count, 1);
        level.validity.push_back(isPresent ? 1 : 0);
    }
    ++level.count;
}

void appendString(Run& run, std::optional<std::string_view> text) {
    addSlot(run.levels.back(), text.has_value());
    if (text)
        run.values.insert(run.values.end(), text->begin(), text->end());
    run.levels.back().offsets.push_back(std::ssize(run.values));
}

Run emptyRun(size_t depth) {
    return {std::vector<Run::Level>(depth + 1, Run::Level{.offsets = {0}})};
}

bool isAllText(const Block& strings) {
    for (int64_t i = 0, count = strings.count(); i < count; ++i) {
        if (!strings.isMissing(i) && !isUtf8(strings.stringAt(i)))
            return false;
    }
    return true;
}

} // namespace

OutputColumn::OutputColumn(std::string name, ArrayPtr array, const Slice& slice, Job& job)
    : m_array(std::move(array)), m_box(slice.box), m_column{.path = {std::move(name)}} {
    if (const Shape shape = slice.shape(); m_array->items()) {
        m_rowAxis = 0;
        m_rows = m_box[0].count;
    } else if (!shape.empty()) {
        m_rowAxis = slice.arrayAxes()[0];
        m_rows = shape[0];
        m_column.lengths.assign(shape.begin() + 1, shape.end());
    }
    within(m_array->place(), [&] { chooseType(); });
    if (!m_array->pictures())
        sample(job);
}

void OutputColumn::chooseType() {
    const Array& array = *m_array;
    const DTypeKind kind = dtypeKind(array.dtype);
    m_column.dtype = array.dtype;
    m_column.timeZone = array.timeZone;
    m_column.rows = array.validity ? Presence::Unknown : Presence::Whole;
    if (!isUtf8(m_column.path[0]))
        fail(ErrorKind::Unsupported, "Parquet needs names in UTF-8");
    if (!m_column.lengths.empty() &&
        (elementCount(m_column.lengths) == 0 || elementCount(m_column.lengths) > INT32_MAX / 8))
        fail(ErrorKind::Unsupported, "a row of Parquet cannot have the shape {}",
             formatShape(m_column.lengths));
    const auto fact = [&](std::string_view name) {
        return array.header.find(name).value_or(AttributeValue()).integer();
    };
    if (array.pictures()) {
        m_column.dtype = DType::String;
        m_column.meaning = Meaning::PictureFiles;
    } else if ((array.exactText || (array.items() && array.dtype == DType::String)) && fact("precision") &&
               fact("scale")) {
        m_column.dtype = DType::String;
        m_column.meaning = Meaning::Decimal;
        // Parquet has no negative scales.
        m_column.scale = std::max<int64_t>(0, *fact("scale"));
        m_column.precision = std::max(*fact("precision") + m_column.scale - *fact("scale"), m_column.scale);
    } else if (kind == DTypeKind::Complex) {
        fail(ErrorKind::Unsupported, "Parquet has no type for complex numbers");
    } else if (kind == DTypeKind::Time) {
        m_column.dtype = storableTime(array.dtype);
        m_column.meaning =
            array.exactText && array.dtype >= DType::TimeDelta ? Meaning::TimeOfDay : Meaning::Plain;
    } else if (kind == DTypeKind::Float && (array.dtype == DType::BFloat16 || dtypeSize(array.dtype) == 1)) {
        m_column.dtype = DType::Float32;
    } else if (categories() && isClassLabel(*array.categories) && fact("dictionary entries") &&
               kind == DTypeKind::Signed) {
        m_column.isDictionary = true;
        m_column.isOrdered = array.header.find("ordered").has_value();
        for (const auto& [code, label] : *array.categories)
            m_column.dictionary.push_back(label);
    } else if (categories() && isClassLabel(*array.categories)) {
        m_column.dtype = DType::Int64; // `datasets` knows no other ClassLabel.
    } else if (array.isBinary) {
        m_column.meaning = Meaning::Binary;
    }
}

void OutputColumn::sample(Job& job) {
    const bool mayBeBytes = m_column.dtype == DType::String && m_column.meaning == Meaning::Plain;
    if (!m_array->items() && !mayBeBytes)
        return;
    // Not every format tells text from bytes, nor the rank of its items, and a column's type comes first.
    std::optional<size_t> rank;
    for (int64_t first = 0, count = 1, bytes = 0; first < m_rows;
         first += count, count = std::min(2 * count, 4 * KiB)) {
        count = std::min(count, m_rows - first);
        std::vector<std::optional<Block>> blocks;
        if (m_array->items())
            blocks = readItems(*m_array, m_box[0].part(first, count), job).items;
        else
            blocks.emplace_back(readWithValidity(*m_array, boxOf(first, count), job));
        for (const std::optional<Block>& block : blocks) {
            rank = block && !rank ? block->shape.size() : rank;
            bytes += block ? block->memoryBytes() : 0;
            if (block && mayBeBytes && !isAllText(*block))
                m_column.meaning = Meaning::Binary;
        }
        if (rank && (!mayBeBytes || bytes > MiB))
            break;
    }
    if (m_array->items())
        m_column.lengths.assign(rank.value_or(1), anyLength);
}

std::vector<Column> OutputColumn::leaves() const {
    if (!m_array->pictures())
        return {m_column};
    return {m_column,
            Column{.path = m_column.path, .dtype = DType::String, .meaning = Meaning::PicturePaths}};
}

std::shared_ptr<const Categories> OutputColumn::categories() const {
    const DTypeKind kind = dtypeKind(m_array->dtype);
    return !m_array->pictures() && (kind == DTypeKind::Signed || kind == DTypeKind::Unsigned)
               ? m_array->categories
               : nullptr;
}

Box OutputColumn::boxOf(int64_t first, int64_t count) const {
    Box box = m_box;
    if (m_rowAxis)
        box[*m_rowAxis] = box[*m_rowAxis].part(first, count);
    return box;
}

void OutputColumn::addValues(const Block& values, Run& run) const {
    const int64_t count = values.count();
    if (values.dtype == DType::String) {
        if (m_column.meaning == Meaning::Plain && !isAllText(values))
            fail(ErrorKind::Unsupported, "it begins as text, but goes on with bytes that are not UTF-8");
        for (int64_t i = 0; i < count; ++i)
            appendString(run, values.isMissing(i) ? std::nullopt : std::optional(values.stringAt(i)));
        return;
    }
    Run::Level& level = run.levels.back();
    const bool isTime = dtypeKind(values.dtype) == DTypeKind::Time;
    if (values.dtype == m_column.dtype && !isTime && values.validity.size() == 0 && level.validity.empty()) {
        level.count += count;
        run.values.insert(run.values.end(), values.data.text().begin(), values.data.text().end());
        return;
    }
    visitNumeric(values.dtype, [&]<typename T>(T) {
        for (int64_t i = 0; const T value : values.values<T>()) {
            bool isPresent = !values.isMissing(i++);
            if constexpr (std::is_same_v<T, Ticks>) {
                isPresent = isPresent && !value.isNaT();
                appendNumber(run, !isPresent ? 0
                                  : values.dtype == m_column.dtype
                                      ? value.count
                                      : ticksIn(m_column.dtype, value.count, values.dtype));
            } else if (values.dtype == m_column.dtype) {
                appendNumber(run, value);
            } else if constexpr (isSmallFloat<T>) {
                appendNumber(run, floatOf(values.dtype, value));
            } else if constexpr (std::is_integral_v<T>) {
                if (isPresent && !std::in_range<int64_t>(value))
                    fail(ErrorKind::Unsupported, "the class {} is beyond int64", +value);
                appendNumber(run, static_cast<int64_t>(value));
            }
            addSlot(level, isPresent);
        }
    });
}

Run OutputColumn::readRegular(const Box& box, int64_t count, Job& job) const {
    Block values = readWithValidity(*m_array, box, job);
    if (m_column.meaning == Meaning::Decimal) {
        const Bytes validity = values.validity;
        values = readWithValidity(*m_array->exactText, box, job);
        values.validity = validity;
    }
    Run run = emptyRun(m_column.lengths.size());
    for (size_t level = 0; level < m_column.lengths.size(); count *= m_column.lengths[level++])
        run.levels[level].count = count;
    within(m_array->place(), [&] { addValues(values, run); });
    return run;
}

Run OutputColumn::readLists(const Range& rows, Job& job) const {
    const size_t depth = m_column.lengths.size();
    Run run = emptyRun(depth);
    const ItemRun items = readItems(*m_array, rows, job);
    within(m_array->place(), [&] {
        for (const std::optional<Block>& item : items.items) {
            if (item && item->shape.size() != depth)
                fail(ErrorKind::Unsupported,
                     "its items differ in their number of axes, which Parquet's lists cannot");
            if (!item && depth == 0) {
                run.values.resize(run.values.size() + dtypeSize(m_column.dtype));
                run.levels[0].offsets.push_back(std::ssize(run.values));
            }
            for (int64_t level = 0, lists = 1; level < std::ssize(m_column.lengths); ++level) {
                Run::Level& own = run.levels[level];
                const int64_t length = item ? item->shape[level] : 0;
                for (int64_t i = 0; i < lists; ++i) {
                    addSlot(own, item.has_value());
                    own.offsets.push_back(own.offsets.back() + length);
                }
                lists *= length;
            }
            if (item)
                addValues(*item, run);
            else if (depth == 0)
                addSlot(run.levels[0], false);
        }
    });
    return run;
}

std::vector<Run> OutputColumn::readPictures(const Range& rows, Job& job) const {
    const PictureFiles& files = *m_array->pictures();
    const Block marks{.validity =
                          m_array->validity ? readBox(*m_array->validity, {rows}, job).data : Bytes()};
    const std::optional<Block> paths =
        files.paths ? std::optional(readWithValidity(*files.paths, {rows}, job)) : std::nullopt;
    std::vector<int64_t> present;
    for (int64_t i = 0; i < rows.count; ++i) {
        if (!marks.isMissing(i))
            present.push_back(rows.at(i));
    }
    const std::vector<Result<Bytes>> found = files.read(present, job);
    std::vector<Run> runs(2, emptyRun(0));
    for (int64_t i = 0, next = 0; i < rows.count; ++i) {
        const Result<Bytes>* file = marks.isMissing(i) ? nullptr : &found.at(next++);
        if (file && !*file)
            throw file->error().within(picturePlace(files, rows.at(i), job)).within(m_array->place());
        appendString(runs[0], file ? std::optional((*file)->text()) : std::nullopt);
        const std::string path = file && paths && !paths->isMissing(i) ? paths->textAt(i) : "";
        const std::string text = isUtf8(path) ? path : printable(path);
        appendString(runs[1], text.empty() ? std::nullopt : std::optional<std::string_view>(text));
    }
    return runs;
}

std::vector<Run> OutputColumn::read(int64_t first, int64_t count, Job& job) const {
    const Box box = boxOf(first, count);
    if (m_array->pictures())
        return readPictures(box[0], job);
    std::vector<Run> runs;
    runs.push_back(m_array->items() ? readLists(box[0], job) : readRegular(box, count, job));
    return runs;
}

void OutputColumn::verify(Job& job) const {
    verifyAfterReading(*m_array, m_box, job);
}

} // namespace tg::columnar
