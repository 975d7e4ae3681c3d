#include "app/arrow/parquet_output.h"

#include "app/arrow/leaves.h"

#include <arrow/array/data.h>
#include <arrow/record_batch.h>
#include <arrow/util/decimal.h>
#include <arrow/util/key_value_metadata.h>

namespace tg::columnar {
namespace {

using TypePtr = std::shared_ptr<arrow::DataType>;
using BufferPtr = std::shared_ptr<arrow::Buffer>;

TypePtr timeTypeOf(const Column& column) {
    const bool isSpan = column.dtype >= DType::TimeDelta;
    for (const auto unit : arrow::TimeUnit::values()) {
        if (column.dtype !=
            timeType(isSpan ? DType::TimeDelta : DType::DateTime, std::array{"s", "ms", "us", "ns"}.at(unit)))
            continue;
        if (column.meaning == Meaning::TimeOfDay)
            return unit <= arrow::TimeUnit::MILLI ? arrow::time32(unit) : arrow::time64(unit);
        return isSpan ? arrow::duration(unit) : arrow::timestamp(unit, column.timeZone);
    }
    return arrow::date32();
}

TypePtr valueTypeOf(const Column& column) {
    const auto precision = static_cast<int32_t>(column.precision);
    const auto scale = static_cast<int32_t>(column.scale);
    if (column.meaning == Meaning::Decimal)
        return checked(precision <= arrow::Decimal128Type::kMaxPrecision
                           ? arrow::Decimal128Type::Make(precision, scale)
                           : arrow::Decimal256Type::Make(precision, scale));
    // clang-format off
    switch (column.dtype) {
    case DType::Bool: return arrow::boolean();
    case DType::Int8: return arrow::int8();
    case DType::Int16: return arrow::int16();
    case DType::Int32: return arrow::int32();
    case DType::Int64: return arrow::int64();
    case DType::UInt8: return arrow::uint8();
    case DType::UInt16: return arrow::uint16();
    case DType::UInt32: return arrow::uint32();
    case DType::UInt64: return arrow::uint64();
    case DType::Float16: return arrow::float16();
    case DType::Float32: return arrow::float32();
    case DType::Float64: return arrow::float64();
    case DType::String: break;
    default: return timeTypeOf(column);
    }
    // clang-format on
    return column.meaning == Meaning::Binary || column.meaning == Meaning::PictureFiles ? arrow::binary()
                                                                                        : arrow::utf8();
}

TypePtr typeOf(const Column& column) {
    if (column.meaning == Meaning::PictureFiles)
        return arrow::struct_({{"bytes", arrow::binary()}, {"path", arrow::utf8()}});
    TypePtr type = valueTypeOf(column);
    if (column.isDictionary)
        type = arrow::dictionary(type, arrow::utf8(), column.isOrdered);
    for (auto length = column.lengths.rbegin(); length != column.lengths.rend(); ++length)
        type = *length == anyLength ? arrow::list(type)
                                    : arrow::fixed_size_list(type, static_cast<int32_t>(*length));
    return type;
}

template <typename T> BufferPtr bitmapOf(std::span<const T> marks) {
    std::string bits((marks.size() + 7) / 8, '\0');
    for (size_t i = 0; i < marks.size(); ++i)
        bits[i / 8] = static_cast<char>(bits[i / 8] | (marks[i] != 0 ? 1 << i % 8 : 0));
    return arrow::Buffer::FromString(std::move(bits));
}

BufferPtr narrowed(std::span<const int64_t> numbers, std::string_view what) {
    if (!std::ranges::all_of(numbers, [](int64_t number) { return std::in_range<int32_t>(number); }))
        fail(ErrorKind::OverLimit, "{} is beyond what Parquet can hold", what);
    return arrow::Buffer::FromVector(std::vector<int32_t>(numbers.begin(), numbers.end()));
}

BufferPtr decimalsOf(const RunView& run, const arrow::DecimalType& type) {
    std::string stored;
    for (int64_t i = 0; i < run.levels.back().count; ++i) {
        arrow::Decimal256 value;
        if (!run.levels.back().isMissing(i)) {
            int32_t digits = 0;
            int32_t scale = 0;
            check(arrow::Decimal256::FromString(run.stringAt(i), &value, &digits, &scale));
            const auto scaled = value.Rescale(scale, type.scale());
            if (!scaled.ok() || !scaled->FitsInPrecision(type.precision()))
                fail(ErrorKind::Unsupported, "{} does not fit the type {}", run.stringAt(i), type.ToString());
            value = *scaled;
        }
        stored.append(reinterpret_cast<const char*>(value.native_endian_bytes()), type.byte_width());
    }
    return arrow::Buffer::FromString(std::move(stored));
}

std::shared_ptr<arrow::ArrayData> dictionaryOf(const std::vector<std::string>& names) {
    std::vector<int64_t> offsets{0};
    std::string all;
    for (const std::string& name : names)
        offsets.push_back(std::ssize(all.append(name)));
    return arrow::ArrayData::Make(
        arrow::utf8(), std::ssize(names),
        {nullptr, narrowed(offsets, "a dictionary"), arrow::Buffer::FromString(std::move(all))});
}

std::shared_ptr<arrow::ArrayData> arrayOf(const RunView& run, size_t level, const TypePtr& type,
                                          const std::shared_ptr<arrow::ArrayData>& dictionary = nullptr) {
    const RunView::Level& own = run.levels.at(level);
    const auto array =
        arrow::ArrayData::Make(type, own.count, {own.validity.empty() ? nullptr : bitmapOf(own.validity)});
    const BufferPtr values = arrow::Buffer::Wrap(run.values.data(), run.values.size());
    if (type->num_fields() > 0) {
        if (type->id() == arrow::Type::LIST)
            array->buffers.push_back(narrowed(own.offsets, "the length of a list"));
        array->child_data = {arrayOf(run, level + 1, type->field(0)->type(), dictionary)};
    } else if (arrow::is_decimal(type->id())) {
        array->buffers.push_back(decimalsOf(run, static_cast<const arrow::DecimalType&>(*type)));
    } else if (arrow::is_base_binary_like(type->id())) {
        array->buffers.insert(array->buffers.end(),
                              {narrowed(own.offsets, "the length of a string"), values});
    } else if (type->id() == arrow::Type::BOOL) {
        array->buffers.push_back(bitmapOf(run.values));
    } else if (type->id() == arrow::Type::DATE32 || type->id() == arrow::Type::TIME32) {
        array->buffers.push_back(narrowed(values->span_as<int64_t>(), "a date"));
    } else {
        array->buffers.push_back(values);
        array->dictionary = dictionary;
    }
    return array;
}

} // namespace

class ParquetOutput::Sink final : public arrow::io::OutputStream {
public:
    arrow::Status Close() override { return Flush(); }
    bool closed() const override { return false; }
    arrow::Result<int64_t> Tell() const override { return m_position; }
    arrow::Status Write(const void* bytes, int64_t length) override {
        m_position += length;
        for (std::string_view rest(static_cast<const char*>(bytes), length); !rest.empty();) {
            const std::string_view part = rest.substr(0, MiB);
            rest.remove_prefix(part.size());
            if (std::ssize(m_pending.append(part)) >= MiB)
                check(Flush());
        }
        return {};
    }
    arrow::Status Flush() override {
        sendReply(packed(Reply::Output, m_pending));
        m_pending.clear();
        return {};
    }

private:
    std::string m_pending;
    int64_t m_position = 0;
};

ParquetOutput::ParquetOutput(Description table)
    : m_columns(std::move(table.columns)), m_sink(std::make_shared<Sink>()) {
    arrow::FieldVector fields;
    bool hasPictures = false;
    for (const Column& column : m_columns) {
        hasPictures = hasPictures || column.meaning == Meaning::PictureFiles;
        m_dictionaries.push_back(column.isDictionary ? dictionaryOf(column.dictionary) : nullptr);
        if (column.meaning != Meaning::PicturePaths)
            fields.push_back(arrow::field(column.path.at(0), typeOf(column)));
    }
    const auto metadata = std::make_shared<arrow::KeyValueMetadata>();
    for (const auto& [key, value] : table.metadata)
        metadata->Append(key, value);
    m_schema = arrow::schema(std::move(fields), metadata);

    parquet::WriterProperties::Builder properties;
    properties.memory_pool(memoryPool())->compression(parquet::Compression::SNAPPY);
    properties.enable_page_checksum()->enable_write_page_index();
    if (hasPictures) // A page can end only after a batch.
        properties.write_batch_size(16);
    for (const Column& column : m_columns) {
        std::string path = column.path[0] + (column.meaning == Meaning::PictureFiles ? ".bytes" : "");
        for (size_t level = 0; level < column.lengths.size(); ++level)
            path += ".list.element";
        // They seldom repeat, and trying takes most of the time.
        if (column.meaning == Meaning::PictureFiles || dtypeKind(column.dtype) == DTypeKind::Float)
            properties.disable_dictionary(path);
    }
    m_writer = checked(
        parquet::arrow::FileWriter::Open(*m_schema, memoryPool(), m_sink, properties.build(),
                                         parquet::ArrowWriterProperties::Builder().store_schema()->build()));
}

void ParquetOutput::append(const std::vector<RunView>& runs) {
    constexpr int64_t groupBytes = 32 * MiB;
    if (m_groupBytes >= groupBytes) {
        check(m_writer->NewBufferedRowGroup());
        check(m_sink->Flush()); // So that a full disk shows soon, however well the values compress.
        m_groupBytes = 0;
    }
    const int64_t rows = runs.at(0).levels.at(0).count;
    arrow::ArrayDataVector arrays;
    for (size_t i = 0; i < runs.size(); ++i) {
        m_groupBytes += std::ssize(runs[i].values);
        if (m_columns.at(i).meaning == Meaning::PicturePaths)
            continue;
        const auto& field = m_schema->field(static_cast<int>(arrays.size()));
        within(fmt::format("the column '{}'", field->name()), [&] {
            if (m_columns[i].meaning != Meaning::PictureFiles)
                return arrays.push_back(arrayOf(runs[i], 0, field->type(), m_dictionaries[i]));
            const auto files = arrayOf(runs[i], 0, arrow::binary());
            arrays.push_back(arrow::ArrayData::Make(field->type(), rows, {files->buffers[0]},
                                                    {files, arrayOf(runs.at(i + 1), 0, arrow::utf8())}));
        });
    }
    check(m_writer->WriteRecordBatch(*arrow::RecordBatch::Make(m_schema, rows, std::move(arrays))));
}

void ParquetOutput::finish() {
    check(m_writer->Close());
    check(m_sink->Flush());
}

} // namespace tg::columnar
