#include "core/formats/matlab/classes.h"

#include "core/array/convert.h"
#include "core/engine/computed_layout.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace tg::matlab {
namespace {

template <typename T> T exactly(double value, DType dtype) {
    if constexpr (std::is_integral_v<T>) {
        if (!(value >= static_cast<double>(std::numeric_limits<T>::min()) &&
              value < static_cast<double>(std::numeric_limits<T>::max()) + 1 && value == std::trunc(value)))
            fail(ErrorKind::Damaged, "it is damaged: it holds {}, which is no {}", value, dtypeName(dtype));
    }
    return static_cast<T>(value);
}

} // namespace

void failTooManyArrays() {
    fail(ErrorKind::OverLimit, "the file has more than the limit of {} variables, cells and fields",
         formatCount(mostArrays));
}

std::optional<DType> dtypeOfClass(std::string_view className) {
    if (className == "double" || className == "single")
        return className == "double" ? DType::Float64 : DType::Float32;
    if (className == "logical")
        return DType::Bool;
    return className.starts_with("int") || className.starts_with("uint") ? dtypeNamed(className)
                                                                         : std::nullopt;
}

DType complexDtypeOf(DType real) {
    return real == DType::Float32 ? DType::Complex64 : DType::Complex128;
}

Block castNumbers(const Block& stored, DType dtype) {
    if (stored.dtype == dtype)
        return stored;
    Block doubles = Block::allocate(DType::Float64, stored.shape);
    const std::span<double> values = doubles.writable<double>();
    toDoubles(stored.dtype, stored.data.data(), values);
    if ((stored.dtype == DType::Int64 || stored.dtype == DType::UInt64) && dtype != DType::Bool &&
        std::ranges::any_of(values, [](double value) { return std::abs(value) >= 0x1p53; }))
        fail(ErrorKind::Unsupported, "it holds an integer of over 53 bits, which would be rounded");
    if (dtype == DType::Float64)
        return doubles;
    Block result = Block::allocate(dtype, stored.shape);
    visitNumeric(dtype, [&]<typename T>(T) {
        if constexpr (std::is_arithmetic_v<T>)
            std::ranges::transform(values, result.writable<T>().begin(), [&](double value) {
                return dtype == DType::Bool ? static_cast<T>(value != 0) : exactly<T>(value, dtype);
            });
    });
    return result;
}

Array withDtype(Array stored, DType dtype) {
    if (stored.dtype == dtype)
        return stored;
    return converted(std::make_shared<const Array>(std::move(stored)), dtype,
                     [dtype](const Block& block) { return castNumbers(block, dtype); });
}

Index indexOfElement(int64_t position, const Shape& shape) {
    Index index;
    for (const int64_t length : shape)
        index.push_back(std::exchange(position, position / length) % length);
    return index;
}

std::string elementLabel(int64_t position, const Shape& shape) {
    if (std::ranges::count(shape, 1) + 1 >= std::ssize(shape))
        return std::to_string(position);
    return fmt::format("{}", fmt::join(indexOfElement(position, shape), ","));
}

Attributes containerAttributes(std::string_view className, const Shape& shape) {
    return {{"class", className}, {"size", formatShape(shape)}};
}

Unreadable undecodedObject(std::string_view className) {
    return {{ErrorKind::Unsupported,
             fmt::format("it is a MATLAB object of class {}, which is not decoded; save its contents as "
                         "numbers, char, cells or structs",
                         inQuotes(className))},
            className.empty() ? "object" : printable(className)};
}

} // namespace tg::matlab
