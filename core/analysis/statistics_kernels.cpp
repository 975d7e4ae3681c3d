#include "core/analysis/statistics.h"
#include "core/array/convert.h"

#include <algorithm>
#include <array>
#include <cmath>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/analysis/statistics_kernels.cpp"
#include <hwy/foreach_target.h>

#include "core/array/lanes-inl.h"

HWY_BEFORE_NAMESPACE();
namespace tg::HWY_NAMESPACE {

/// A run stays in the first-level cache, so a second look at it is nearly free. It is also short
/// enough for sums of squares around any one of its values to keep twelve digits.
constexpr size_t runLength = 4096;

struct Sums {
    WideFloat plain = 0;
    WideFloat squares = 0;
};

template <typename T> Sums sumsAround(const T* values, size_t count, double origin) {
    const hn::ScalableTag<double> doubles;
    const size_t lanes = hn::Lanes(doubles);
    const auto origins = hn::Set(doubles, origin);
    auto plainA = hn::Zero(doubles);
    auto plainB = plainA;
    auto squaresA = plainA;
    auto squaresB = plainA;
    size_t i = 0;
    for (; i + 2 * lanes <= count; i += 2 * lanes) {
        const auto a = hn::Sub(loadAsDoubles(values + i), origins);
        const auto b = hn::Sub(loadAsDoubles(values + i + lanes), origins);
        plainA = hn::Add(plainA, a);
        plainB = hn::Add(plainB, b);
        squaresA = hn::MulAdd(a, a, squaresA);
        squaresB = hn::MulAdd(b, b, squaresB);
    }
    double plain = hn::GetLane(hn::SumOfLanes(doubles, hn::Add(plainA, plainB)));
    double squares = hn::GetLane(hn::SumOfLanes(doubles, hn::Add(squaresA, squaresB)));
    for (; i < count; ++i) {
        const double distance = static_cast<double>(values[i]) - origin;
        plain += distance;
        squares += distance * distance;
    }
    return {plain, squares};
}

/// Sets the counts, minimum and maximum of finite values.
template <typename T> Statistics extremesOf(const T* values, size_t count) {
    const hn::ScalableTag<T> tag;
    const size_t lanes = hn::Lanes(tag);
    auto lows = hn::Set(tag, values[0]);
    auto highs = lows;
    size_t zeros = 0;
    size_t i = 0;
    for (; i + lanes <= count; i += lanes) {
        const auto vector = hn::LoadU(tag, values + i);
        lows = hn::Min(lows, vector);
        highs = hn::Max(highs, vector);
        zeros += hn::CountTrue(tag, hn::Eq(vector, hn::Zero(tag)));
    }
    std::array<T, 3 * hn::MaxLanes(tag)> candidates;
    hn::StoreU(lows, tag, candidates.data());
    hn::StoreU(highs, tag, candidates.data() + lanes);
    T* const end = std::copy(values + i, values + count, candidates.data() + 2 * lanes);
    zeros += std::count(values + i, values + count, T{0});
    T low = values[0];
    T high = values[0];
    for (const T* candidate = candidates.data(); candidate != end; ++candidate) {
        low = std::min(low, *candidate);
        high = std::max(high, *candidate);
    }

    Statistics result;
    result.count = result.finite = static_cast<int64_t>(count);
    result.zeros = static_cast<int64_t>(zeros);
    result.min = low;
    result.max = high;
    return result;
}

void setMoments(Statistics& result, WideFloat origin, const Sums& sums) {
    result.origin = origin;
    result.meanFromOrigin = sums.plain / result.finite;
    result.squaredDeviations = std::max<WideFloat>(0, sums.squares - sums.plain * result.meanFromOrigin);
}

template <typename T> Statistics integerRun(const T* values, size_t count) {
    Statistics result = extremesOf(values, count);
    if constexpr (sizeof(T) == 8) {
        // Subtract before converting: a double cannot tell neighbours beyond 2^53 apart.
        // Every value lies within an int64 of the middle of the type's range.
        constexpr T middle = std::is_signed_v<T> ? T{0} : static_cast<T>(uint64_t{1} << 63);
        const T origin = result.max - result.min >= 0x1p63L ? middle : values[0];
        std::array<int64_t, runLength> distances;
        for (size_t i = 0; i < count; ++i)
            distances[i] =
                static_cast<int64_t>(static_cast<uint64_t>(values[i]) - static_cast<uint64_t>(origin));
        setMoments(result, origin, sumsAround(distances.data(), count, 0));
    } else {
        setMoments(result, values[0], sumsAround(values, count, values[0]));
    }
    return result;
}

/// Puts `filler`, which is finite, in place of each NaN and Inf, and counts them.
template <typename T> Statistics replaceNonFinite(const T* values, size_t count, T filler, T* out) {
    const hn::ScalableTag<T> tag;
    size_t nan = 0;
    size_t finite = 0;
    size_t i = 0;
    for (; i + hn::Lanes(tag) <= count; i += hn::Lanes(tag)) {
        const auto vector = hn::LoadU(tag, values + i);
        const auto isFinite = hn::IsFinite(vector);
        nan += hn::CountTrue(tag, hn::IsNaN(vector));
        finite += hn::CountTrue(tag, isFinite);
        hn::StoreU(hn::IfThenElse(isFinite, vector, hn::Set(tag, filler)), tag, out + i);
    }
    for (; i < count; ++i) {
        nan += std::isnan(values[i]) ? 1 : 0;
        finite += std::isfinite(values[i]) ? 1 : 0;
        out[i] = std::isfinite(values[i]) ? values[i] : filler;
    }
    return {.count = static_cast<int64_t>(count),
            .nan = static_cast<int64_t>(nan),
            .inf = static_cast<int64_t>(count - nan - finite),
            .finite = static_cast<int64_t>(finite)};
}

template <typename T> Statistics floatRun(const T* values, size_t count) {
    // Assume that all are finite: if one is not, the sum says so.
    T origin = values[0];
    Sums sums = sumsAround(values, count, origin);
    Statistics result{.count = static_cast<int64_t>(count), .finite = static_cast<int64_t>(count)};
    std::array<T, runLength> cleaned;
    if (!std::isfinite(sums.squares)) {
        const T* first = std::find_if(values, values + count, [](T value) { return std::isfinite(value); });
        origin = first != values + count ? *first : 0;
        result = replaceNonFinite(values, count, origin, cleaned.data());
        if (result.finite == 0)
            return result;
        values = cleaned.data();
        sums = sumsAround(values, count, origin);
    }
    const Statistics extremes = extremesOf(values, count);
    result.min = extremes.min;
    result.max = extremes.max;
    result.zeros = extremes.zeros - (origin == 0 ? result.count - result.finite : 0);

    if (const WideFloat spread = result.max - result.min;
        spread > 1e150L || (spread > 0 && spread < 1e-140L)) {
        sums = {}; // The squares left a double's range.
        for (size_t i = 0; i < count; ++i) {
            const WideFloat distance = static_cast<WideFloat>(values[i]) - origin;
            sums = {sums.plain + distance, sums.squares + distance * distance};
        }
    }
    setMoments(result, origin, sums);
    return result;
}

template <typename T> Statistics anyRun(DType dtype, const T* values, size_t count) {
    if constexpr (std::is_integral_v<T>) {
        return integerRun(values, count);
    } else if constexpr (std::is_floating_point_v<T>) {
        return floatRun(values, count);
    } else if constexpr (isSmallFloat<T>) {
        std::array<float, runLength> floats;
        toFloats(dtype, reinterpret_cast<const uint8_t*>(values), {floats.data(), count});
        return floatRun(floats.data(), count);
    } else {
        std::array<double, runLength> magnitudes;
        toDoubles(dtype, reinterpret_cast<const uint8_t*>(values), {magnitudes.data(), count});
        return floatRun(magnitudes.data(), count);
    }
}

void statisticsKernel(const Block& block, Statistics* total) {
    visitNumeric(block.dtype, [&]<typename T>(T) {
        const std::span<const T> values = block.values<T>();
        for (size_t done = 0; done < values.size(); done += runLength)
            total->merge(
                anyRun(block.dtype, values.data() + done, std::min(runLength, values.size() - done)));
    });
}

} // namespace tg::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tg {

HWY_EXPORT(statisticsKernel);

Statistics statisticsOf(const Block& block) {
    Statistics total;
    if (block.dtype == DType::String)
        total.count = block.count();
    else
        HWY_DYNAMIC_DISPATCH(statisticsKernel)(block, &total);
    return total;
}

} // namespace tg
#endif
