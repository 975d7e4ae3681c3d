#pragma once

#include <complex>
#include <cstdint>
#include <string_view>

namespace tg {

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
    String,
};

enum class DTypeKind { Bool, Signed, Unsigned, Float, Complex, String };

/// NumPy's name, or "string".
std::string_view dtypeName(DType dtype);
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

template <typename T> inline constexpr bool isComplex = false;
template <typename T> inline constexpr bool isComplex<std::complex<T>> = true;
/// Floats that C++ lacks, and that a `float` holds exactly.
template <typename T>
inline constexpr bool isSmallFloat = std::is_same_v<T, Float16> || std::is_same_v<T, BFloat16>;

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
    case DType::String: break;
    }
    // clang-format on
    failNotNumeric();
}

} // namespace tg
