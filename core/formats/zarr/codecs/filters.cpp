#include "core/array/convert.h"
#include "core/engine/strided_reader.h"
#include "core/formats/numpy/item_layout.h"
#include "core/formats/zarr/codecs/codec.h"
#include "core/text/text.h"

#include <QFloat16>

#include <algorithm>
#include <cmath>
#include <numeric>

// A filter views bytes as numbers of a dtype of its own, and does its sums as NumPy would.
namespace tg::zarr {
namespace {

bool isFloat(DType dtype) {
    return dtypeKind(dtype) == DTypeKind::Float;
}

NumpyItemType numberType(const Json& descr) {
    const ItemLayout item = parseItemLayout({PythonLiteral::Kind::String, std::string(descr.text())});
    const auto* type = std::get_if<NumpyItemType>(&item.columns[0].type);
    if (!type || type->size != item.size || type->dtype == DType::Bool || type->dtype == DType::BFloat16 ||
        type->dtype > DType::Float64)
        fail(ErrorKind::Unsupported, "it does not support the dtype {}", inQuotes(descr.written()));
    return *type;
}

template <typename T> T fromDouble(double value) {
    if constexpr (std::is_same_v<T, Float16>) {
        return std::bit_cast<Float16>(qfloat16(static_cast<float>(value)));
    } else if constexpr (std::is_integral_v<T>) {
        if (!(std::trunc(value) >= static_cast<double>(std::numeric_limits<T>::min()) &&
              value < std::ldexp(1.0, std::numeric_limits<T>::digits)))
            fail(ErrorKind::Damaged, "it is damaged: a filter gives {}, which its integers cannot hold",
                 value);
    }
    if constexpr (std::is_arithmetic_v<T>)
        return static_cast<T>(value);
    return {};
}

/// NumPy's `astype`, always in memory of its own.
Block cast(const Block& from, DType dtype) {
    Block to = Block::allocate(dtype, from.shape);
    const bool areIntegers = !isFloat(from.dtype) && !isFloat(dtype);
    Block wide = Block::allocate(areIntegers ? DType::Int64 : DType::Float64, from.shape);
    if (!areIntegers)
        toDoubles(from.dtype, from.data.data(), wide.writable<double>());
    visitNumeric(from.dtype, [&]<typename T>(T) {
        if constexpr (std::is_integral_v<T>) {
            if (areIntegers)
                std::ranges::copy(from.values<T>(), wide.writable<int64_t>().begin());
        }
    });
    visitNumeric(dtype, [&]<typename T>(T) {
        if constexpr (std::is_integral_v<T>) {
            if (areIntegers)
                std::ranges::copy(wide.values<int64_t>(), to.writable<T>().begin());
        }
        if (!areIntegers)
            std::ranges::transform(wide.values<double>(), to.writable<T>().begin(), fromDouble<T>);
    });
    return to;
}

/// Decodes by taking the stored numbers to `working`, changing them there, and taking them to `plain`.
Codec numberFilter(NumpyItemType plain, NumpyItemType stored, DType working,
                   const std::function<void(Block&)>& change) {
    const auto decode = [=](const Bytes& bytes, ExpectedSize) {
        if (bytes.size() % stored.size != 0)
            fail(ErrorKind::Damaged, "it is damaged: {} bytes are no whole number of {}", bytes.size(),
                 dtypeName(stored.dtype));
        const Strided layout{.itemSize = stored.size, .encoding = stored.encoding};
        Block values =
            cast(decodeItems(stored.dtype, {bytes.size() / stored.size}, layout, bytes, false), working);
        change(values);
        if (working != plain.dtype)
            values = cast(values, plain.dtype);
        if (plain.encoding == Encoding::BigEndian)
            swapByteOrder(plain.dtype, values.data.writable());
        return values.data;
    };
    return {decode, [=](int64_t size) { return checkedMultiply(size / plain.size, stored.size); }};
}

Codec converter(NumpyItemType plain, NumpyItemType stored) {
    if (plain.dtype == stored.dtype && plain.encoding == stored.encoding)
        return {[](const Bytes& bytes, ExpectedSize) { return bytes; }, std::identity()};
    return numberFilter(plain, stored, plain.dtype, [](Block&) {});
}

Codec delta(NumpyItemType plain, NumpyItemType stored) {
    if (plain.dtype == DType::Float16 || (isFloat(stored.dtype) && !isFloat(plain.dtype)))
        fail(ErrorKind::Unsupported, "it does not support {} stored as {}", dtypeName(plain.dtype),
             dtypeName(stored.dtype));
    const bool needsDoubles = isFloat(plain.dtype) && stored.size >= (isFloat(stored.dtype) ? 8 : 4);
    return numberFilter(plain, stored, needsDoubles ? DType::Float64 : plain.dtype, [](Block& values) {
        visitNumeric(values.dtype, [&]<typename T>(T) {
            if constexpr (std::is_arithmetic_v<T>) {
                // Integers wrap around, as they did when the differences were taken.
                using Sum = std::conditional_t<std::is_integral_v<T>, uint64_t, T>;
                const std::span<T> sums = values.writable<T>();
                std::partial_sum(sums.begin(), sums.end(), sums.begin(),
                                 [](T a, T b) { return static_cast<T>(Sum(a) + Sum(b)); });
            }
        });
    });
}

Codec fixedScaleOffset(NumpyItemType plain, NumpyItemType stored, double scale, double offset) {
    if (stored.dtype == DType::Float16)
        fail(ErrorKind::Unsupported, "it does not support numbers stored as float16");
    return numberFilter(plain, stored, isFloat(stored.dtype) ? stored.dtype : DType::Float64,
                        [=](Block& values) {
                            const auto restore = [&]<typename T>(std::span<T> numbers) {
                                for (T& number : numbers)
                                    number = number / static_cast<T>(scale) + static_cast<T>(offset);
                            };
                            values.dtype == DType::Float32 ? restore(values.writable<float>())
                                                           : restore(values.writable<double>());
                        });
}

/// The first byte says how many bits at the end are padding.
Bytes unpackBits(const Bytes& stored, ExpectedSize) {
    const int64_t count = stored.size() > 0 ? 8 * (stored.size() - 1) - stored.data()[0] : -1;
    if (count < 0)
        fail(ErrorKind::Damaged, "it is damaged: its packed bits are fewer than their padding");
    Bytes out = Bytes::allocate(count);
    for (int64_t i = 0; i < count; ++i)
        out.writable()[i] = stored.data()[1 + i / 8] >> (7 - i % 8) & 1;
    return out;
}

} // namespace

std::optional<Codec> filterNamed(std::string_view name, const Json& settings) {
    const auto plain = [&] { return numberType(settings.at("dtype")); };
    const auto stored = [&] {
        const std::optional<Json> given = settings.find("astype");
        return given && !given->isNull() ? numberType(*given) : plain();
    };
    if (name == "delta")
        return delta(plain(), stored());
    if (name == "fixedscaleoffset")
        return fixedScaleOffset(plain(), stored(), settings.at("scale").real(), settings.at("offset").real());
    if (name == "quantize")
        return converter(plain(), stored());
    if (name == "astype")
        return converter(numberType(settings.at("decode_dtype")), numberType(settings.at("encode_dtype")));
    if (name == "bitround") // The rounding is all done in writing.
        return converter({}, {});
    if (name == "packbits")
        return Codec{unpackBits, [](int64_t size) { return 1 + divideUp(size, 8); }};
    return std::nullopt;
}

} // namespace tg::zarr
