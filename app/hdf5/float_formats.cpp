#include "app/hdf5/float_formats.h"

#include <algorithm>
#include <array>

namespace tg::hdf5 {
namespace {

constexpr auto formats = std::to_array<FloatFormat>({
    {"float32", 8, 23},
    {"float64", 11, 52},
    {"float16", 5, 10},
    {"bfloat16", 8, 7},
    {"float8_e5m2", 5, 2},
    {"float8_e4m3fn", 4, 3},
    // Converting these would turn their largest values into infinities, which they do not have.
    {"float6_e3m2fn", 3, 2},
    {"float6_e2m3fn", 2, 3},
    {"float4_e2m1fn", 2, 1},
});

struct BitFields {
    explicit BitFields(hid_t type) : bias(H5Tget_ebias(type)) {
        checked(H5Tget_fields(type, &sign, &exponent, &exponentBits, &mantissa, &mantissaBits));
        const auto bits = static_cast<size_t>(8 * sizeOf(type));
        if (sign >= bits || exponent + exponentBits > bits || mantissa + mantissaBits > bits)
            fail(ErrorKind::Damaged, "it is damaged: its floats have more bits than fit in them");
    }

    size_t sign = 0;
    size_t exponent = 0;
    size_t exponentBits = 0;
    size_t mantissa = 0;
    size_t mantissaBits = 0;
    size_t bias;
};

template <typename Test> const FloatFormat* firstFormat(Test&& test) {
    const auto found = std::ranges::find_if(formats, test);
    return found != formats.end() ? &*found : nullptr;
}

} // namespace

Handle FloatFormat::type() const {
    Handle made(H5Tcopy(H5T_IEEE_F64LE));
    checked(H5Tset_fields(made, exponentBits + mantissaBits, mantissaBits, exponentBits, 0, mantissaBits));
    checked(H5Tset_size(made, bytes()));
    checked(H5Tset_ebias(made, bias()));
    return made;
}

const FloatFormat* floatFormatNamed(std::string_view dtype) {
    return firstFormat([&](const FloatFormat& format) { return format.dtype == dtype; });
}

const FloatFormat* formatOfFloat(hid_t type) {
    const BitFields bits(type);
    const auto size = static_cast<size_t>(sizeOf(type));
    if (H5Tget_order(type) == H5T_ORDER_VAX || H5Tget_norm(type) != H5T_NORM_IMPLIED || bits.mantissa != 0 ||
        bits.exponent != bits.mantissaBits || bits.sign != bits.exponent + bits.exponentBits)
        return nullptr;
    return firstFormat([&](const FloatFormat& format) {
        return format.bytes() == size && format.exponentBits == bits.exponentBits &&
               format.mantissaBits == bits.mantissaBits && format.bias() == bits.bias;
    });
}

const FloatFormat* formatThatHolds(hid_t type) {
    const BitFields bits(type);
    return firstFormat([&](const FloatFormat& format) {
        return format.bytes() >= 4 && bits.mantissaBits <= format.mantissaBits &&
               bits.exponentBits <= format.exponentBits && bits.bias <= format.bias() &&
               (size_t{1} << bits.exponentBits) <= format.bias() + 2 + bits.bias;
    });
}

} // namespace tg::hdf5
