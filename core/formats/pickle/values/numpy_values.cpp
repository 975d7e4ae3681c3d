#include "core/formats/pickle/values/numpy_values.h"

#include "core/engine/slicer.h"
#include "core/formats/numpy/npy.h"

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

bool isMasked(const Value& value) {
    return value.called() == "numpy.ma.core._mareconstruct";
}

/// Before protocol 3, it is pickled as a list.
bool isBuiltInArray(const Value& value) {
    return value.called() == "array._array_reconstructor";
}

/// Before protocol 3, bytes are pickled as a call that encodes a string.
bool isEncodedBytes(const Value& value) {
    return value.called() == "_codecs.encode";
}

/// As in `dtype.str`.
std::string descrOf(const Value& dtype) {
    const Value& state = dtype.at(Value::State);
    std::string descr = fmt::format("{:.1}{:.40}", state.at(1).text, dtype.argument(0).text);
    if (const Value& time = state.at(8).at(1); time.isSequence()) {
        const std::string_view unit = (isEncodedBytes(time.at(0)) ? time.at(0).argument(0) : time.at(0)).text;
        if (const int64_t multiple = time.at(1).number; unit != "generic")
            descr += fmt::format("[{}{:.8}]", multiple == 1 ? "" : std::to_string(multiple), unit);
    }
    return descr;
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
           isMasked(value) || isBuiltInArray(value);
}

bool isNumpyScalar(const Value& value) {
    return calls(value, ".multiarray.scalar");
}

const Value& bytesIn(const Value& value) {
    return value.is(Kind::Bytes) ? value : value.argument(isEncodedBytes(value) ? 0 : SIZE_MAX);
}

const Value& objectsIn(const Value& value) {
    const Value& state = value.at(Value::State);
    const bool holdsList = calls(value, ".multiarray._reconstruct") && state.at(1).items.size() == 1 &&
                           state.at(2).argument(0).text.starts_with('O') && state.at(4).is(Kind::List);
    return state.at(holdsList ? 4 : SIZE_MAX);
}

std::optional<Array> NumpyValues::maskOf(const Value& value, const Array& array) {
    if (!isMasked(value) || array.problem())
        return std::nullopt;
    const Value& state = value.at(Value::State);
    const ByteSourcePtr bytes = bytesOf(state.at(5));
    Array mask{.dtype = DType::Bool, .shape = array.shape};
    if (bytes->sizeBound() != elementCount(array.shape))
        mask.layout = Unreadable{{ErrorKind::Damaged, "it does not have one byte for each value"}, ""};
    else
        mask.layout = Strided{
            bytes, 0, (state.at(3).number != 0 ? columnMajorStrides : rowMajorStrides)(array.shape, 1)};
    return mask;
}

ArrayPtr validityFrom(const Array& mask, Job& job) {
    if (mask.problem())
        return std::make_shared<const Array>(mask);
    // It lies in the pickle, which is in memory already.
    const Block masked = readBox(mask, wholeBox(mask.shape), job);
    if (masked.data.text().find_first_not_of('\0') == std::string_view::npos)
        return nullptr;
    Block present = Block::allocate(DType::Bool, mask.shape);
    std::ranges::transform(masked.values<uint8_t>(), present.writable<uint8_t>().begin(), std::logical_not());
    return tg::arrayOf("mask", present);
}

Array NumpyValues::arrayOf(const Value& value) {
    Array array;
    if (const auto outcome =
            attempt([&] { isBuiltInArray(value) ? describeBuiltIn(array, value) : describe(array, value); });
        !outcome)
        array.layout = Unreadable{outcome.error(), "unknown"};
    return array;
}

void NumpyValues::describe(Array& array, const Value& value) {
    const bool isScalar = isNumpyScalar(value);
    const bool isBuffer = calls(value, "._frombuffer");
    const Value& state = value.at(Value::State);
    const std::string descr = descrOf(isScalar   ? value.argument(0)
                                      : isBuffer ? value.argument(1)
                                                 : state.at(2));
    const auto type = parseNumpyType(descr);
    const auto* item = std::get_if<NumpyItemType>(&type);
    const Shape shape = isScalar ? Shape() : (isBuffer ? value.argument(2) : state.at(1)).asShape("shape");
    validateShape(shape, item ? item->size : 1);
    array.shape = shape;
    array.header = {{"class", "numpy.ndarray"}, {"descr", descr}};
    if (!item) {
        array.layout = std::get<Unreadable>(type);
        return;
    }
    const ByteSourcePtr bytes = bytesOf(isScalar   ? value.argument(1)
                                        : isBuffer ? value.argument(0)
                                                   : state.at(4));
    if (const int64_t needed = elementCount(shape) * item->size; bytes->sizeBound() != needed)
        fail(ErrorKind::Damaged, "it has {} bytes, but its shape {} needs {}", bytes->sizeBound(),
             formatShape(shape), needed);
    const bool isFortran = isBuffer ? value.argument(3).text == "F" : state.at(3).number != 0;
    array.dtype = item->dtype;
    array.layout = Strided{bytes, 0, (isFortran ? columnMajorStrides : rowMajorStrides)(shape, item->size),
                           item->size, item->encoding};
    if (isBuffer && value.argument(3).text == "K" && !value.argument(4).is(Kind::None))
        transpose(array, value.argument(4).asShape("order of axes"));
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

ByteSourcePtr NumpyValues::bytesOf(const Value& value) {
    const bool isEncoded = isEncodedBytes(value);
    const Value& stored = isEncoded ? value.argument(0) : value;
    ByteSourcePtr& bytes = m_bytes[&stored];
    if (!bytes) {
        bytes = memorySource(
            Bytes::from(isEncoded ? QString::fromUtf8(QByteArrayView(stored.text)).toLatin1().toStdString()
                                  : std::string(stored.text)));
    }
    return bytes;
}

} // namespace tg::pickle
