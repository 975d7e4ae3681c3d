#include "core/array/dtype.h"

#include "core/base/error.h"

#include <bit>
#include <cmath>
#include <vector>

namespace tg {
namespace {

static_assert(std::endian::native == std::endian::little, "Blocks and writers assume a little-endian host");

struct Description {
    std::string name;
    DTypeKind kind;
    int64_t size;
};

std::vector<Description> describeInEnumOrder() {
    using enum DTypeKind;
    std::vector<Description> all{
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
        {"float8_e4m3fn", Float, 1},
        {"float8_e4m3fnuz", Float, 1},
        {"float8_e5m2", Float, 1},
        {"float8_e5m2fnuz", Float, 1},
        {"float8_e8m0fnu", Float, 1},
        {"float6_e2m3fn", Float, 1},
        {"float6_e3m2fn", Float, 1},
        {"float4_e2m1fn", Float, 1},
    };
    for (const char* name : {"datetime64", "timedelta64"}) {
        for (const std::string_view unit : timeUnits)
            all.push_back({unit.empty() ? name : fmt::format("{}[{}]", name, unit), Time, 8});
    }
    all.push_back({"string", String, 0});
    return all;
}

const Description& describe(DType dtype) {
    static const std::vector<Description> all = describeInEnumOrder();
    return all[static_cast<size_t>(dtype)];
}

} // namespace

std::string_view dtypeName(DType dtype) {
    return describe(dtype).name;
}

std::optional<DType> dtypeNamed(std::string_view name) {
    for (int i = 0; i <= static_cast<int>(DType::String); ++i) {
        if (const auto dtype = static_cast<DType>(i); dtypeName(dtype) == name)
            return dtype;
    }
    return std::nullopt;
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
