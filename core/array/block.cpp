#include "core/array/block.h"

#include "core/array/time_text.h"

#include <QtEndian>
#include <fmt/format.h>

#include <cstring>

namespace tg {
namespace {

template <typename T> void swapEach(std::span<uint8_t> bytes) {
    qbswap<sizeof(T)>(bytes.data(), static_cast<qsizetype>(bytes.size() / sizeof(T)), bytes.data());
}

} // namespace

Block Block::allocate(DType dtype, Shape shape) {
    Bytes data = Bytes::allocate(checkedMultiply(elementCount(shape), dtypeSize(dtype)));
    return {dtype, std::move(shape), std::move(data), {}};
}

Block Block::ofStrings(Shape shape, std::span<const std::string_view> strings) {
    Block offsets = allocate(DType::Int64, {std::ssize(strings) + 1});
    auto* offset = offsets.writable<int64_t>().data();
    std::string joined;
    *offset = 0;
    for (const std::string_view text : strings) {
        joined += text;
        *++offset = std::ssize(joined);
    }
    return {DType::String, std::move(shape), Bytes::from(std::move(joined)), offsets.data};
}

std::string_view Block::stringAt(int64_t position) const {
    const auto* bounds = reinterpret_cast<const int64_t*>(offsets.data()) + position;
    return data.text().substr(bounds[0], bounds[1] - bounds[0]);
}

std::string Block::textAt(int64_t position) const {
    if (dtype == DType::String)
        return std::string(stringAt(position));
    if (dtype == DType::Bool)
        return data.data()[position] != 0 ? "True" : "False";
    return visitNumeric(dtype, [&]<typename T>(T) {
        const T value = values<T>()[position];
        if constexpr (std::is_integral_v<T>) {
            return fmt::to_string(+value);
        } else if constexpr (isSmallFloat<T>) {
            return formatFloat(floatOf(dtype, value));
        } else if constexpr (std::is_same_v<T, Ticks>) {
            return formatTime(value, dtype);
        } else if constexpr (isComplex<T>) {
            const std::string imaginary = formatFloat(value.imag());
            return formatFloat(value.real()) + (imaginary[0] == '-' ? "" : "+") + imaginary + "j";
        } else {
            return formatFloat(value);
        }
    });
}

void swapByteOrder(DType dtype, std::span<uint8_t> values) {
    const int64_t width = dtypeSize(dtype) / (dtypeKind(dtype) == DTypeKind::Complex ? 2 : 1);
    if (width == 2)
        swapEach<uint16_t>(values);
    else if (width == 4)
        swapEach<uint32_t>(values);
    else if (width == 8)
        swapEach<uint64_t>(values);
}

} // namespace tg
