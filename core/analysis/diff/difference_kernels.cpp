#include "core/analysis/diff/difference.h"

#include "core/array/convert.h"

#include <algorithm>
#include <array>
#include <cmath>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/analysis/diff/difference_kernels.cpp"
#include <hwy/foreach_target.h>

#include "core/array/lanes-inl.h"

HWY_BEFORE_NAMESPACE();
namespace tg::HWY_NAMESPACE {

/// `count` fills whole vectors. If `AllFinite` is untrue after all, the sums of squares say so.
template <bool AllFinite, typename T>
Difference compareVectors(const T* valuesA, const T* valuesB, size_t count, Tolerance tolerance) {
    const hn::ScalableTag<double> tag;
    const auto zero = hn::Zero(tag);
    const auto absolute = hn::Set(tag, tolerance.absolute);
    const auto relative = hn::Set(tag, tolerance.relative);
    const auto ones = hn::Set(tag, 1);
    auto gaps = zero, ratios = zero, products = zero, squaresA = zero, squaresB = zero, differing = zero;
    auto squaredGaps = zero;
    size_t finite = AllFinite ? count : 0;
    size_t nonFinite = 0;
    for (size_t i = 0; i < count; i += hn::Lanes(tag)) {
        auto a = loadAsDoubles(valuesA + i);
        auto b = loadAsDoubles(valuesB + i);
        if constexpr (!AllFinite) {
            const auto infinity = hn::Set(tag, INFINITY);
            const auto areFinite = hn::And(hn::Lt(hn::Abs(a), infinity), hn::Lt(hn::Abs(b), infinity));
            const auto areAlike = hn::Or(hn::Eq(a, b), hn::And(hn::IsNaN(a), hn::IsNaN(b)));
            finite += hn::CountTrue(tag, areFinite);
            nonFinite += hn::Lanes(tag) - hn::CountTrue(tag, hn::Or(areFinite, areAlike));
            a = hn::IfThenElseZero(areFinite, a);
            b = hn::IfThenElseZero(areFinite, b);
        }
        const auto gap = hn::Abs(hn::Sub(a, b));
        // Abs after Mul keeps the compiler from fusing it with Add, which would round unlike NumPy.
        const auto allowed = hn::Add(absolute, hn::Abs(hn::Mul(relative, b)));
        differing = hn::Add(differing, hn::IfThenElseZero(hn::Gt(gap, allowed), ones));
        gaps = hn::Max(gaps, gap);
        ratios = hn::Max(ratios, hn::IfThenZeroElse(hn::Eq(gap, zero), hn::Div(gap, hn::Abs(b))));
        products = hn::MulAdd(a, b, products);
        squaresA = hn::MulAdd(a, a, squaresA);
        squaresB = hn::MulAdd(b, b, squaresB);
        squaredGaps = hn::MulAdd(gap, gap, squaredGaps);
    }
    return {.differing = static_cast<int64_t>(hn::GetLane(hn::SumOfLanes(tag, differing))) +
                         static_cast<int64_t>(nonFinite),
            .nonFinite = static_cast<int64_t>(nonFinite),
            .finite = static_cast<int64_t>(finite),
            .maxAbsolute = hn::GetLane(hn::MaxOfLanes(tag, gaps)),
            .maxRelative = hn::GetLane(hn::MaxOfLanes(tag, ratios)),
            .products = hn::GetLane(hn::SumOfLanes(tag, products)),
            .squaresA = hn::GetLane(hn::SumOfLanes(tag, squaresA)),
            .squaresB = hn::GetLane(hn::SumOfLanes(tag, squaresB)),
            .squaredGaps = hn::GetLane(hn::SumOfLanes(tag, squaredGaps))};
}

/// The run's own memory if that will do, or else `room`, with zeros up to `padded`.
template <typename T> const T* valuesAs(const Block& run, size_t padded, T* room) {
    const auto count = static_cast<size_t>(run.shape[0]);
    const bool isStoredSo = run.dtype == (sizeof(T) == 4 ? DType::Float32 : DType::Float64);
    if (isStoredSo && count == padded)
        return run.values<T>().data();
    if (isStoredSo)
        std::ranges::copy(run.values<T>(), room);
    else if constexpr (sizeof(T) == 4)
        toFloats(run.dtype, run.data.data(), {room, count});
    else
        toDoubles(run.dtype, run.data.data(), {room, count});
    std::fill(room + count, room + padded, 0);
    return room;
}

template <typename T> Difference compareAs(const Block& a, const Block& b, Tolerance tolerance) {
    const auto lanes = static_cast<int64_t>(hn::Lanes(hn::ScalableTag<double>()));
    const int64_t padded = divideUp(a.shape[0], lanes) * lanes;
    HWY_ALIGN std::array<T, differenceRunLength> roomA;
    HWY_ALIGN std::array<T, differenceRunLength> roomB;
    const T* valuesA = valuesAs(a, padded, roomA.data());
    const T* valuesB = valuesAs(b, padded, roomB.data());
    Difference result = compareVectors<true>(valuesA, valuesB, padded, tolerance);
    if (!std::isfinite(result.squaresA) || !std::isfinite(result.squaresB))
        result = compareVectors<false>(valuesA, valuesB, padded, tolerance);
    result.finite -= padded - a.shape[0];
    return result;
}

void differenceKernel(const Block& a, const Block& b, Tolerance tolerance, Difference* result) {
    const auto fitsFloat = [](DType dtype) {
        return dtypeKind(dtype) == DTypeKind::Float && dtype != DType::Float64;
    };
    *result = fitsFloat(a.dtype) && fitsFloat(b.dtype) ? compareAs<float>(a, b, tolerance)
                                                       : compareAs<double>(a, b, tolerance);
}

} // namespace tg::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tg {

HWY_EXPORT(differenceKernel);

Difference differenceInDoubles(const Block& a, const Block& b, Tolerance tolerance) {
    Difference result;
    HWY_DYNAMIC_DISPATCH(differenceKernel)(a, b, tolerance, &result);
    return result;
}

} // namespace tg
#endif
