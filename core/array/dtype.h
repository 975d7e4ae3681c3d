#pragma once

#include <array>
#include <complex>
#include <cstdint>
#include <optional>
#include <span>
#include <string_view>

namespace tg {

/// NumPy's units of time, after the one for times that have none.
inline constexpr auto timeUnits = std::to_array<std::string_view>(
    {"", "Y", "M", "W", "D", "h", "m", "s", "ms", "us", "ns", "ps", "fs", "as"});

enum class DType {
    Bool,
    Int8,
    Int16,
    Int32,
    Int64,
    UInt8,
    UInt16,
    UInt32,
    UInt64,
    Float16,
    BFloat16,
    Float32,
    Float64,
    Complex64,
    Complex128,
    Float8E4M3FN,
    Float8E4M3FNUZ,
    Float8E5M2,
    Float8E5M2FNUZ,
    Float8E8M0FNU,
    Float6E2M3FN, ///< In the low bits of a byte, as in ml_dtypes; so are the next two.
    Float6E3M2FN,
    Float4E2M1FN,
    DateTime, ///< One for each of `timeUnits` begins here, and at TimeDelta.
    TimeDelta = DateTime + timeUnits.size(),
    String = TimeDelta + timeUnits.size(),
};

enum class DTypeKind { Bool, Signed, Unsigned, Float, Complex, Time, String };

/// NumPy's name, or "string".
std::string_view dtypeName(DType dtype);
std::optional<DType> dtypeNamed(std::string_view name);
DTypeKind dtypeKind(DType dtype);
/// Bytes per value; 0 for strings, whose lengths vary.
int64_t dtypeSize(DType dtype);

struct Float16 {
    uint16_t bits;
    explicit operator float() const;
};

struct BFloat16 {
    uint16_t bits;
    explicit operator float() const;
};

/// Any float of 8 bits or fewer. One type serves them all, since a table gives their values.
struct ByteFloat {
    uint8_t bits;
};
std::span<const float, 256> byteFloatValues(DType dtype);

/// A datetime64 or timedelta64. NaT counts as a NaN does.
struct Ticks {
    int64_t count;
    bool isNaT() const { return count == INT64_MIN; }
};

template <typename T> inline constexpr bool isComplex = false;
template <typename T> inline constexpr bool isComplex<std::complex<T>> = true;
/// Floats that C++ lacks, and that a `float` holds exactly.
template <typename T>
inline constexpr bool isSmallFloat =
    std::is_same_v<T, Float16> || std::is_same_v<T, BFloat16> || std::is_same_v<T, ByteFloat>;

template <typename T>
    requires isSmallFloat<T>
float floatOf(DType dtype, T value) {
    if constexpr (std::is_same_v<T, ByteFloat>)
        return byteFloatValues(dtype)[value.bits];
    else
        return static_cast<float>(value);
}

[[noreturn]] void failNotNumeric();

/// Calls `visit` with a value of the C++ type that stores `dtype`. A bool is a uint8_t of 0 or 1.
template <typename Visitor> decltype(auto) visitNumeric(DType dtype, Visitor&& visit) {
    // clang-format off
    switch (dtype) {
    case DType::Bool:
    case DType::UInt8: return visit(uint8_t{});
    case DType::UInt16: return visit(uint16_t{});
    case DType::UInt32: return visit(uint32_t{});
    case DType::UInt64: return visit(uint64_t{});
    case DType::Int8: return visit(int8_t{});
    case DType::Int16: return visit(int16_t{});
    case DType::Int32: return visit(int32_t{});
    case DType::Int64: return visit(int64_t{});
    case DType::Float16: return visit(Float16{});
    case DType::BFloat16: return visit(BFloat16{});
    case DType::Float32: return visit(float{});
    case DType::Float64: return visit(double{});
    case DType::Complex64: return visit(std::complex<float>{});
    case DType::Complex128: return visit(std::complex<double>{});
    case DType::String: failNotNumeric();
    default: break;
    }
    // clang-format on
    if (dtype < DType::DateTime)
        return visit(ByteFloat{});
    return visit(Ticks{});
}

} // namespace tg
