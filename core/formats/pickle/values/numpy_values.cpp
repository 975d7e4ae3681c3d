#include "core/formats/pickle/values/numpy_values.h"

#include "core/engine/missing_values.h"
#include "core/engine/slicer.h"
#include "core/formats/pickle/values/latin1_source.h"

#include <QString>

#include <algorithm>
#include <array>
#include <numeric>

namespace tg::pickle {
namespace {

using Kind = Value::Kind;

/// NumPy 2 moved `core` to `_core`.
bool calls(const Value& value, std::string_view function) {
    const std::string_view name = value.called();
    return (name.starts_with("numpy.core.") || name.starts_with("numpy._core.")) && name.ends_with(function);
}

/// joblib before 0.10 saved each array in a file of its own.
bool isInOtherFile(const Value& value) {
    return value.called().find("joblib.") != std::string_view::npos &&
           value.className().ends_with("NDArrayWrapper");
}

/// Before protocol 3, it is pickled as a list.
bool isBuiltInArray(const Value& value) {
    return value.called() == "array._array_reconstructor";
}

void transpose(Array& array, const Shape& axes) {
    Shape all(array.shape.size());
    std::iota(all.begin(), all.end(), 0);
    if (!std::ranges::is_permutation(axes, all))
        fail(ErrorKind::Damaged, "its description is damaged: {} is no order of its axes", formatShape(axes));
    for (Shape* numbers : {&array.shape, &std::get<Strided>(array.layout).strides})
        std::ranges::transform(axes, numbers->begin(),
                               [stored = *numbers](int64_t axis) { return stored[axis]; });
}

} // namespace

bool isNumpyArray(const Value& value) {
    return calls(value, ".multiarray._reconstruct") || calls(value, ".numeric._frombuffer") ||
           isMaskedArray(value) || isBuiltInArray(value) || isInOtherFile(value);
}

bool isMaskedArray(const Value& value) {
    return value.called() == "numpy.ma.core._mareconstruct" || value.called() == "numpy.ma._mareconstruct";
}

bool isNumpyScalar(const Value& value) {
    return calls(value, ".multiarray.scalar");
}

const Value& bytesIn(const Value& value) {
    return value.is(Kind::Bytes) ? value : value.argument(value.isEncodedBytes() ? 0 : SIZE_MAX);
}

NumpyParts::NumpyParts(const Value& value)
    : dtype(&value.at(Value::State).at(2)), lengths(&value.at(Value::State).at(1)),
      values(&value.at(Value::State).at(4)), isScalar(isNumpyScalar(value)) {
    if (isScalar) {
        dtype = &value.argument(0);
        values = &value.argument(1);
    } else if (calls(value, "._frombuffer")) {
        values = &value.argument(0);
        dtype = &value.argument(1);
        lengths = &value.argument(2);
        isFortran = value.argument(3).text == "F";
    } else {
        isFortran = value.at(Value::State).at(3).number != 0;
    }
}

bool holdsObjects(const Value& value) {
    return calls(value, ".multiarray._reconstruct") && NumpyParts(value).values->is(Kind::List);
}

bool holdsRecords(const Value& value) {
    return isRecord(*NumpyParts(value).dtype) && !holdsObjects(value) && !isMaskedArray(value) &&
           value.argument(3).text != "K";
}

Array inMemory(const Block& numbers) {
    const int64_t size = dtypeSize(numbers.dtype);
    return {.dtype = numbers.dtype,
            .shape = numbers.shape,
            .layout = Strided{memorySource(numbers.data), 0, rowMajorStrides(numbers.shape, size), size}};
}

std::optional<Array> NumpyValues::maskOf(const Value& value, const Array& array) {
    if (!isMaskedArray(value) || array.problem())
        return std::nullopt;
    const Value& state = value.at(Value::State);
    const ByteSourcePtr bytes = bytesOf(state.at(5), elementCount(array.shape));
    Array mask{.dtype = DType::Bool, .shape = array.shape};
    if (bytes->sizeBound() != elementCount(array.shape))
        mask.layout = Unreadable{{ErrorKind::Damaged, "it does not have one byte for each value"}, ""};
    else
        mask.layout = Strided{
            bytes, 0, (state.at(3).number != 0 ? columnMajorStrides : rowMajorStrides)(array.shape, 1)};
    return mask;
}

ArrayPtr NumpyValues::validityFrom(const Array& mask) {
    if (mask.problem())
        return std::make_shared<const Array>(mask);
    const Block masked = readWhole(mask);
    if (masked.data.text().find_first_not_of('\0') == std::string_view::npos)
        return nullptr;
    Block present = Block::allocate(DType::Bool, mask.shape);
    std::ranges::transform(masked.values<uint8_t>(), present.writable<uint8_t>().begin(), std::logical_not());
    return tg::arrayOf("mask", present);
}

Block NumpyValues::readWhole(const Array& array) {
    if (const Error* problem = array.problem())
        throw *problem;
    const auto spend = [&](int64_t bytes) {
        if (bytes > limits::chunkBytes - m_bytesRead)
            fail(ErrorKind::OverLimit,
                 "the masks, categories and labels in the pickle are over the limit of 2 GiB");
        m_bytesRead += bytes;
    };
    if (array.items())
        fail(ErrorKind::Unsupported, "lists are not supported here");
    spend(array.byteSize().value_or(0));
    // Strings may be shared, so their size shows only chunk by chunk.
    if (const auto* chunked = std::get_if<Chunked>(&array.layout); chunked && array.dtype == DType::String) {
        const Box all = wholeBox(array.shape);
        for (int64_t i = 0, chunks = elementCount(gridShape(chunked->grid)); i < chunks; ++i)
            spend(8 * readWithValidity(array, cellOf(chunked->grid, i, all).box, m_job).memoryBytes());
    }
    return readWithValidity(array, wholeBox(array.shape), m_job);
}

Array NumpyValues::arrayOf(const Value& value) {
    Array array;
    if (const auto outcome =
            attempt([&] { isBuiltInArray(value) ? describeBuiltIn(array, value) : describe(array, value); });
        !outcome)
        array.layout = Unreadable{outcome.error(), "unknown"};
    return array;
}

Strided NumpyValues::itemsOf(const Value& value, const Shape& shape, int64_t itemSize) {
    const NumpyParts parts(value);
    const int64_t needed = elementCount(shape) * itemSize;
    const ByteSourcePtr bytes = bytesOf(*parts.values, needed);
    if (bytes->sizeBound() != needed)
        fail(ErrorKind::Damaged, "it has {} bytes, but its shape {} needs {}", bytes->sizeBound(),
             formatShape(shape), needed);
    return {bytes, 0, (parts.isFortran ? columnMajorStrides : rowMajorStrides)(shape, itemSize), itemSize};
}

void NumpyValues::describe(Array& array, const Value& value) {
    if (isInOtherFile(value))
        fail(ErrorKind::Unsupported, "joblib before 0.10 saved its values in a file of their own; open that");
    const NumpyParts parts(value);
    const std::string descr = descrOf(*parts.dtype);
    const auto type = parseNumpyType(descr);
    const auto* item = std::get_if<NumpyItemType>(&type);
    const Shape shape = parts.shape();
    validateShape(shape, item ? item->size : 1);
    array.shape = shape;
    array.header = {{"class", "numpy.ndarray"}, {"descr", descr}};
    if (!item) {
        array.layout = std::get<Unreadable>(type);
        return;
    }
    Strided layout = itemsOf(value, shape, item->size);
    layout.encoding = item->encoding;
    array.dtype = item->dtype;
    array.layout = std::move(layout);
    if (calls(value, "._frombuffer") && value.argument(3).text == "K" && !value.argument(4).is(Kind::None))
        transpose(array, value.argument(4).asShape("order of axes"));
}

void NumpyValues::listRecords(const Value& value, Array whole, Listing& listing) {
    const NumpyParts parts(value);
    auto known = m_records.find(parts.dtype);
    if (known == m_records.end())
        known = m_records.emplace(parts.dtype, recordLayoutOf(*parts.dtype, m_fieldsLeft)).first;
    const ItemLayout& record = known->second;
    whole.shape = parts.shape();
    whole.header = {{"class", "numpy.ndarray"}, {"descr", "record"}};
    validateShape(whole.shape, record.size);
    const Strided items = itemsOf(value, whole.shape, record.size);
    listColumns(listing, whole, record, [&](const Column& column) { return column.within(items); });
}

void NumpyValues::describeBuiltIn(Array& array, const Value& value) {
    // By CPython's machine_format_code. Text is given as its code units.
    constexpr std::array descrs{"u1",  "i1",  "<u2", ">u2", "<i2", ">i2", "<u4", ">u4", "<i4", ">i4", "<u8",
                                ">u8", "<i8", ">i8", "<f4", ">f4", "<f8", ">f8", "<u2", ">u2", "<u4", ">u4"};
    const int64_t code = value.argument(2).asCount("machine format");
    if (code >= std::ssize(descrs))
        fail(ErrorKind::Unsupported, "an array.array of machine format {} is not supported", code);
    const auto item = std::get<NumpyItemType>(parseNumpyType(descrs[code]));
    const ByteSourcePtr bytes = bytesOf(value.argument(3));
    if (bytes->sizeBound() % item.size != 0)
        fail(ErrorKind::Damaged, "its {} bytes are not whole items of {}", bytes->sizeBound(), item.size);
    array.dtype = item.dtype;
    array.shape = {bytes->sizeBound() / item.size};
    array.header = {{"class", "array.array"}};
    array.layout = Strided{bytes, 0, {item.size}, item.size, item.encoding};
}

ByteSourcePtr NumpyValues::bytesOf(const Value& value, std::optional<int64_t> size) {
    if (value.called() == "pickle.PickleBuffer")
        fail(ErrorKind::Unsupported, "its values were pickled out of band, so they are not in the file");
    const Value& stored = value.isEncodedBytes() ? value.argument(0) : value;
    const Extent* extent = stored.extent;
    ByteSourcePtr bytes =
        extent
            ? rangeOf(extent->file, extent->offset, extent->length)
            : memorySource({m_text, reinterpret_cast<const uint8_t*>(stored.text.data()), stored.length()});
    if (!value.isEncodedBytes())
        return bytes;
    ByteSourcePtr& decoded = m_encoded[&stored];
    if (!decoded && extent)
        decoded = latin1Source(std::move(bytes), size, m_job);
    else if (!decoded)
        decoded = memorySource(
            Bytes::from(QString::fromUtf8(QByteArrayView(stored.text)).toLatin1().toStdString()));
    return decoded;
}

} // namespace tg::pickle
