#include "core/analysis/timeline/step_figures.h"
#include "core/array/convert.h"

#include <array>
#include <cmath>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/analysis/timeline/distance_kernels.cpp"
#include <hwy/foreach_target.h>

#include "core/array/lanes-inl.h"

HWY_BEFORE_NAMESPACE();
namespace tg::HWY_NAMESPACE {

/// If `AllFinite` is untrue after all, the sum says so.
template <bool AllFinite, typename T> Distance sumOfSquaredGaps(const T* a, const T* b, size_t count) {
    const hn::ScalableTag<double> tag;
    const size_t lanes = hn::Lanes(tag);
    // Two sums, so that an addition need not wait for the one before.
    auto sum = hn::Zero(tag), otherSum = sum;
    size_t skipped = 0;
    size_t i = 0;
    for (; i + 2 * lanes <= count; i += 2 * lanes) {
        for (size_t at = i; at < i + 2 * lanes; at += lanes) {
            const auto left = loadAsDoubles(a + at);
            const auto right = loadAsDoubles(b + at);
            auto gap = hn::Sub(left, right);
            if constexpr (!AllFinite) {
                const auto infinity = hn::Set(tag, INFINITY);
                const auto areFinite =
                    hn::And(hn::Lt(hn::Abs(left), infinity), hn::Lt(hn::Abs(right), infinity));
                skipped += lanes - hn::CountTrue(tag, areFinite);
                gap = hn::IfThenElseZero(areFinite, gap);
            }
            const auto next = hn::MulAdd(gap, gap, otherSum);
            otherSum = sum;
            sum = next;
        }
    }
    double squares = hn::GetLane(hn::SumOfLanes(tag, hn::Add(sum, otherSum)));
    for (; i < count; ++i) {
        const double gap = static_cast<double>(a[i]) - static_cast<double>(b[i]);
        if (std::isfinite(a[i]) && std::isfinite(b[i]))
            squares += gap * gap;
        else
            ++skipped;
    }
    return {static_cast<int64_t>(count - skipped), squares};
}

/// The run's own memory if that will do, or else `room`.
template <typename T> const T* runAs(DType dtype, const uint8_t* values, size_t count, T* room) {
    if (dtype == (sizeof(T) == 4 ? DType::Float32 : DType::Float64))
        return reinterpret_cast<const T*>(values);
    if constexpr (sizeof(T) == 4)
        toFloats(dtype, values, {room, count});
    else
        toDoubles(dtype, values, {room, count});
    return room;
}

template <typename T>
Distance distanceAs(DType typeA, const uint8_t* bytesA, DType typeB, const uint8_t* bytesB, size_t count) {
    HWY_ALIGN std::array<T, distanceRunLength> roomA;
    HWY_ALIGN std::array<T, distanceRunLength> roomB;
    const T* a = runAs(typeA, bytesA, count, roomA.data());
    const T* b = runAs(typeB, bytesB, count, roomB.data());
    const Distance quick = sumOfSquaredGaps<true>(a, b, count);
    return std::isfinite(quick.squares) ? quick : sumOfSquaredGaps<false>(a, b, count);
}

void distanceKernel(DType typeA, const uint8_t* a, DType typeB, const uint8_t* b, size_t count,
                    Distance* result) {
    const auto fitsFloat = [](DType dtype) {
        return dtypeKind(dtype) == DTypeKind::Float && dtype != DType::Float64;
    };
    *result = fitsFloat(typeA) && fitsFloat(typeB) ? distanceAs<float>(typeA, a, typeB, b, count)
                                                   : distanceAs<double>(typeA, a, typeB, b, count);
}

} // namespace tg::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tg {

HWY_EXPORT(distanceKernel);

Distance distanceInDoubles(DType typeA, const uint8_t* a, DType typeB, const uint8_t* b, int64_t count) {
    Distance result;
    HWY_DYNAMIC_DISPATCH(distanceKernel)(typeA, a, typeB, b, static_cast<size_t>(count), &result);
    return result;
}

} // namespace tg
#endif
