#include "core/array/convert.h"

#include <algorithm>
#include <array>
#include <cmath>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/array/convert_kernels.cpp"
#include <hwy/foreach_target.h>

#include "core/array/lanes-inl.h"

HWY_BEFORE_NAMESPACE();
namespace tg::HWY_NAMESPACE {

template <typename T> void smallFloatsToFloats(const T* values, size_t count, float* out) {
    const hn::ScalableTag<float> floats;
    const hn::RebindToUnsigned<decltype(floats)> words;
    const hn::Rebind<uint16_t, decltype(floats)> halves;
    size_t i = 0;
    for (; i + hn::Lanes(floats) <= count; i += hn::Lanes(floats)) {
        const auto bits = hn::PromoteTo(words, hn::LoadU(halves, &values[i].bits));
        auto result = hn::ShiftLeft<16>(bits);
        if constexpr (std::is_same_v<T, Float16>) {
            // Highway's own promotion turns NaN and Inf into numbers on targets without F16C.
            const auto moved = hn::ShiftLeft<13>(hn::And(bits, hn::Set(words, 0x7fff)));
            const auto scaled = hn::Mul(hn::BitCast(floats, moved), hn::Set(floats, 0x1p112F));
            const auto special = hn::BitCast(floats, hn::Or(moved, hn::Set(words, 0x7f800000)));
            const auto magnitude = hn::IfThenElse(hn::Ge(scaled, hn::Set(floats, 0x1p16F)), special, scaled);
            result = hn::Or(hn::BitCast(words, magnitude), hn::And(result, hn::Set(words, 0x80000000)));
        }
        hn::StoreU(hn::BitCast(floats, result), floats, out + i);
    }
    for (; i < count; ++i)
        out[i] = static_cast<float>(values[i]);
}

void byteFloatsToFloats(const float* table, const uint8_t* values, size_t count, float* out) {
    const hn::ScalableTag<float> floats;
    const hn::RebindToSigned<decltype(floats)> ints;
    const hn::Rebind<uint8_t, decltype(floats)> bytes;
    size_t i = 0;
    for (; i + hn::Lanes(floats) <= count; i += hn::Lanes(floats))
        hn::StoreU(hn::GatherIndex(floats, table, hn::PromoteTo(ints, hn::LoadU(bytes, values + i))), floats,
                   out + i);
    for (; i < count; ++i)
        out[i] = table[values[i]];
}

void ticksToDoubles(const Ticks* values, size_t count, double* out) {
    const hn::ScalableTag<double> doubles;
    const hn::RebindToSigned<decltype(doubles)> ints;
    size_t i = 0;
    for (; i + hn::Lanes(doubles) <= count; i += hn::Lanes(doubles)) {
        const auto ticks = hn::LoadU(ints, &values[i].count);
        const auto isNaT = hn::RebindMask(doubles, hn::Eq(ticks, hn::Set(ints, INT64_MIN)));
        hn::StoreU(hn::IfThenElse(isNaT, hn::NaN(doubles), hn::ConvertTo(doubles, ticks)), doubles, out + i);
    }
    for (; i < count; ++i)
        out[i] = values[i].isNaT() ? NAN : static_cast<double>(values[i].count);
}

template <typename T> void realsToDoubles(const T* values, size_t count, double* out) {
    const hn::ScalableTag<double> doubles;
    size_t i = 0;
    for (; i + hn::Lanes(doubles) <= count; i += hn::Lanes(doubles))
        hn::StoreU(loadAsDoubles(values + i), doubles, out + i);
    for (; i < count; ++i)
        out[i] = static_cast<double>(values[i]);
}

template <typename T> double partOf(std::complex<T> value, ComplexPart part) {
    const double real = value.real();
    const double imaginary = value.imag();
    if (part == ComplexPart::Real || part == ComplexPart::Imaginary)
        return part == ComplexPart::Real ? real : imaginary;
    if (part == ComplexPart::Phase)
        return std::atan2(imaginary, real);
    if (std::isnan(real) || std::isnan(imaginary))
        return NAN; // hypot would let an Inf hide it.
    return sizeof(T) == 4 ? std::sqrt(real * real + imaginary * imaginary) : std::hypot(real, imaginary);
}

void toFloatsKernel(DType dtype, const uint8_t* values, float* out, size_t count) {
    if (dtype == DType::Float16)
        smallFloatsToFloats(reinterpret_cast<const Float16*>(values), count, out);
    else if (dtype == DType::BFloat16)
        smallFloatsToFloats(reinterpret_cast<const BFloat16*>(values), count, out);
    else
        byteFloatsToFloats(byteFloatValues(dtype).data(), values, count, out);
}

void toDoublesKernel(DType dtype, const uint8_t* bytes, double* out, size_t count, ComplexPart part) {
    visitNumeric(dtype, [&]<typename T>(T) {
        const auto* values = reinterpret_cast<const T*>(bytes);
        if constexpr (isComplex<T>) {
            std::transform(values, values + count, out, [part](T value) { return partOf(value, part); });
        } else if constexpr (isSmallFloat<T>) {
            std::array<float, 1024> floats;
            for (size_t done = 0; done < count; done += floats.size()) {
                const size_t length = std::min(floats.size(), count - done);
                toFloatsKernel(dtype, bytes + done * sizeof(T), floats.data(), length);
                realsToDoubles(floats.data(), length, out + done);
            }
        } else if constexpr (std::is_same_v<T, Ticks>) {
            ticksToDoubles(values, count, out);
        } else {
            realsToDoubles(values, count, out);
        }
    });
}

} // namespace tg::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tg {

HWY_EXPORT(toFloatsKernel);
HWY_EXPORT(toDoublesKernel);

void toFloats(DType dtype, const uint8_t* values, std::span<float> out) {
    HWY_DYNAMIC_DISPATCH(toFloatsKernel)(dtype, values, out.data(), out.size());
}

void toDoubles(DType dtype, const uint8_t* values, std::span<double> out, ComplexPart part) {
    HWY_DYNAMIC_DISPATCH(toDoublesKernel)(dtype, values, out.data(), out.size(), part);
}

Block widened(const Block& block, DType dtype) {
    if (block.dtype == dtype)
        return block;
    Block result = Block::allocate(dtype, block.shape);
    if (dtype == DType::Float32 && dtypeKind(block.dtype) == DTypeKind::Float) {
        toFloats(block.dtype, block.data.data(), result.writable<float>());
        return result;
    }
    std::vector<double> values(block.count());
    toDoubles(block.dtype, block.data.data(), values);
    visitNumeric(dtype, [&]<typename T>(T) {
        if constexpr (std::is_arithmetic_v<T>)
            std::ranges::transform(values, result.writable<T>().begin(),
                                   [](double value) { return static_cast<T>(value); });
    });
    return result;
}

} // namespace tg
#endif
