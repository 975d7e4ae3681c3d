#include "core/formats/zarr/values.h"

#include <QStringList>

#include <bit>
#include <cmath>

namespace tg::zarr {
namespace {

template <typename T> std::string bytesOf(T value) {
    return {reinterpret_cast<const char*>(&value), sizeof(T)};
}

std::optional<std::string> fromBase64(const Json& value) {
    const auto decoded = QByteArray::fromBase64Encoding(QByteArrayView(value.text()).toByteArray(),
                                                        QByteArray::AbortOnBase64DecodingErrors);
    return decoded ? std::optional(decoded.decoded.toStdString()) : std::nullopt;
}

/// zarr-python 2 gave every array the fill value 0, unless it was told another.
bool isDefault(const Json& value) {
    return value.isNull() || (value.kind() == Json::Kind::Integer && value.text() == "0");
}

template <typename T> T integerOf(const Json& value) {
    if (value.text() == "true" || value.text() == "false")
        return value.text() == "true";
    const bool isPlain = value.text().find_first_not_of("-0123456789") == std::string::npos;
    const long double number = !isPlain ? static_cast<long double>(value.real())
                               : value.text().starts_with('-')
                                   ? static_cast<long double>(value.integer())
                                   : static_cast<long double>(value.unsignedInteger());
    if (number != std::trunc(number) || number < std::numeric_limits<T>::min() ||
        number > std::numeric_limits<T>::max())
        value.failNot("a value of the array's dtype");
    return static_cast<T>(number);
}

/// These types have so few values that all can be tried.
template <typename T> T nearestSmallFloat(const Json& value, DType dtype) {
    const double wanted = value.real();
    if (std::isnan(wanted) && sizeof(T) == 2)
        return {static_cast<decltype(T::bits)>(dtype == DType::Float16 ? 0x7e00 : 0x7fc0)};
    std::optional<T> best;
    double least = HUGE_VAL;
    for (uint32_t bits = 0; bits < 1U << 8 * sizeof(T) && least > 0; ++bits) {
        const T candidate{static_cast<decltype(T::bits)>(bits)};
        const auto numberAt = [&](uint32_t at) -> double {
            return floatOf(dtype, T{static_cast<decltype(T::bits)>(at)});
        };
        double number = numberAt(bits);
        // In rounding, infinity stands one step beyond the largest number.
        if (std::isinf(number) && std::isfinite(wanted))
            number = 2 * numberAt(bits - 1) - numberAt(bits - 2);
        const bool isSame = std::isnan(wanted) ? std::isnan(number) : number == wanted;
        const double distance = isSame ? 0 : std::abs(number - wanted);
        if ((std::isnan(wanted) || std::signbit(number) == std::signbit(wanted)) &&
            (distance < least || (distance == least && best && bits % 2 == 0))) {
            best = candidate;
            least = distance;
        }
    }
    if (!best)
        value.failNot("a value of the array's dtype");
    return *best;
}

template <typename T> std::string floatBytes(const Json& value, DType dtype) {
    if (value.text().starts_with("0x")) {
        if (value.text().size() != 2 + 2 * sizeof(T))
            value.failNot("the bits of one value");
        return bytesOf(value.unsignedInteger(2, 16)).substr(0, sizeof(T));
    }
    if constexpr (isSmallFloat<T>)
        return bytesOf(nearestSmallFloat<T>(value, dtype));
    else
        return bytesOf(static_cast<T>(value.real()));
}

std::string numberBytes(const Json& value, DType dtype) {
    return visitNumeric(dtype, [&]<typename T>(T) {
        if constexpr (std::is_same_v<T, Ticks>) {
            return bytesOf(value.isNull() || value.text() == "NaT" ? INT64_MIN : integerOf<int64_t>(value));
        } else if (isDefault(value)) {
            return std::string(sizeof(T), '\0');
        } else if constexpr (std::is_integral_v<T>) {
            return bytesOf(integerOf<T>(value));
        } else if constexpr (isComplex<T>) {
            using Part = typename T::value_type;
            if (!value.isArray())
                return floatBytes<Part>(value, dtype) + bytesOf(Part{});
            if (value.items().size() != 2)
                value.failNot("a real and an imaginary part");
            return floatBytes<Part>(value.items()[0], dtype) + floatBytes<Part>(value.items()[1], dtype);
        } else {
            return floatBytes<T>(value, dtype);
        }
    });
}

/// A list of numbers, or Base64.
std::string rawBytes(const Json& value) {
    std::string bytes;
    for (const Json& byte : value.items())
        bytes += static_cast<char>(integerOf<uint8_t>(byte));
    // The first versions of Zarr wrote bytes as they were.
    return !value.isString() ? bytes : fromBase64(value).value_or(std::string(value.text()));
}

std::string itemBytes(const Json& value, const NumpyItemType& type) {
    std::string bytes;
    if (type.dtype != DType::String) {
        bytes = numberBytes(value, type.dtype);
    } else if (type.encoding == Encoding::PaddedBytes) {
        bytes = rawBytes(value);
    } else if (!isDefault(value)) {
        for (const char32_t code : QString::fromStdString(std::string(value.text())).toStdU32String())
            bytes += bytesOf(code);
    }
    bytes.resize(type.size);
    if (type.encoding == Encoding::BigEndian || type.encoding == Encoding::Utf32BigEndian)
        swapByteOrder(type.dtype == DType::String ? DType::UInt32 : type.dtype,
                      {reinterpret_cast<uint8_t*>(bytes.data()), bytes.size()});
    return bytes;
}

/// From an object that has a member for each field.
std::string recordBytes(const Json& value, const ItemLayout& item) {
    std::string bytes(item.size, '\0');
    for (const Column& column : item.columns) {
        Json member = value;
        for (const QString& name : QString::fromStdString(column.path).mid(1).split(u'/'))
            member = member.at(name.toStdString());
        if (const auto* type = std::get_if<NumpyItemType>(&column.type)) {
            std::string field = column.shape.empty() ? itemBytes(member, *type) : rawBytes(member);
            field.resize(elementCount(column.shape) * type->size);
            bytes.replace(column.offset, field.size(), field);
        }
    }
    return bytes;
}

} // namespace

Block scalarOf(const Json& value, DType dtype) {
    Block scalar = Block::allocate(dtype, {});
    std::ranges::copy(numberBytes(value, dtype), scalar.data.writable().begin());
    return scalar;
}

Bytes fillItemOf(const Node& array, const ItemLayout& item, const Packing& chunk) {
    const Json value = array.metadata.find("fill_value").value_or(Json());
    if (!chunk.stringCodec.empty())
        return Bytes::from(chunk.stringCodec == "vlen-bytes" ? rawBytes(value)
                           : value.isNull()                  ? ""
                                                             : std::string(value.text()));
    const Column& first = item.columns[0];
    if (item.records.empty() && first.shape.empty())
        return Bytes::from(itemBytes(value, std::get<NumpyItemType>(first.type)));
    if (isDefault(value))
        return Bytes::from(std::string(item.size, '\0'));
    std::string bytes = value.isObject() ? recordBytes(value, item) : rawBytes(value);
    if (std::ssize(bytes) != item.size)
        value.failNot(fmt::format("an item of {} bytes", item.size));
    return Bytes::from(std::move(bytes));
}

} // namespace tg::zarr
