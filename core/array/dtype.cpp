#include "core/array/dtype.h"

#include "core/array/error.h"

#include <array>
#include <bit>
#include <cmath>

namespace tg {
namespace {

static_assert(std::endian::native == std::endian::little, "Blocks and writers assume a little-endian host");

struct Description {
    std::string_view name;
    DTypeKind kind;
    int64_t size;
};

const Description& describe(DType dtype) {
    using enum DTypeKind;
    static constexpr auto inEnumOrder = std::to_array<Description>({
        {"bool", Bool, 1},
        {"int8", Signed, 1},
        {"int16", Signed, 2},
        {"int32", Signed, 4},
        {"int64", Signed, 8},
        {"uint8", Unsigned, 1},
        {"uint16", Unsigned, 2},
        {"uint32", Unsigned, 4},
        {"uint64", Unsigned, 8},
        {"float16", Float, 2},
        {"bfloat16", Float, 2},
        {"float32", Float, 4},
        {"float64", Float, 8},
        {"complex64", Complex, 8},
        {"complex128", Complex, 16},
        {"string", String, 0},
    });
    static_assert(inEnumOrder.size() == static_cast<size_t>(DType::String) + 1);
    return inEnumOrder[static_cast<size_t>(dtype)];
}

} // namespace

std::string_view dtypeName(DType dtype) {
    return describe(dtype).name;
}

DTypeKind dtypeKind(DType dtype) {
    return describe(dtype).kind;
}

int64_t dtypeSize(DType dtype) {
    return describe(dtype).size;
}

Float16::operator float() const {
    const int exponent = (bits >> 10) & 0x1f;
    const int fraction = bits & 0x3ff;
    float magnitude = 0;
    if (exponent == 0x1f)
        magnitude = std::bit_cast<float>(0x7f800000 | fraction << 13); // Inf, or NaN with its payload.
    else if (exponent == 0)
        magnitude = std::ldexp(static_cast<float>(fraction), -24);
    else
        magnitude = std::ldexp(static_cast<float>(fraction + 0x400), exponent - 25);
    return (bits & 0x8000) != 0 ? -magnitude : magnitude;
}

BFloat16::operator float() const {
    return std::bit_cast<float>(uint32_t{bits} << 16);
}

void failNotNumeric() {
    fail(ErrorKind::Usage, "the values are strings, not numbers");
}

} // namespace tg
