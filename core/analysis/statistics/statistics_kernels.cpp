#include "core/analysis/statistics/statistics.h"
#include "core/array/convert.h"

#include <algorithm>
#include <array>
#include <cmath>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/analysis/statistics/statistics_kernels.cpp"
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

template <typename T, typename Vector>
HWY_INLINE void accumulate(const T* values, Vector origins, Vector& plain, Vector& squares) {
    const auto distances = hn::Sub(loadAsDoubles(values), origins);
    plain = hn::Add(plain, distances);
    squares = hn::MulAdd(distances, distances, squares);
}

template <typename Vector> HWY_INLINE double sumOf(Vector a, Vector b, Vector c, Vector d) {
    return hn::GetLane(hn::SumOfLanes(hn::ScalableTag<double>(), hn::Add(hn::Add(a, b), hn::Add(c, d))));
}

template <typename T> Sums sumsAround(const T* values, size_t count, double origin) {
    const hn::ScalableTag<double> doubles;
    const size_t lanes = hn::Lanes(doubles);
    const auto origins = hn::Set(doubles, origin);
    // Four sums of each kind, so that an addition need not wait for the one before.
    auto plainA = hn::Zero(doubles), plainB = plainA, plainC = plainA, plainD = plainA;
    auto squaresA = plainA, squaresB = plainA, squaresC = plainA, squaresD = plainA;
    size_t i = 0;
    for (; i + 4 * lanes <= count; i += 4 * lanes) {
        accumulate(values + i, origins, plainA, squaresA);
        accumulate(values + i + lanes, origins, plainB, squaresB);
        accumulate(values + i + 2 * lanes, origins, plainC, squaresC);
        accumulate(values + i + 3 * lanes, origins, plainD, squaresD);
    }
    double plain = sumOf(plainA, plainB, plainC, plainD);
    double squares = sumOf(squaresA, squaresB, squaresC, squaresD);
    for (; i < count; ++i) {
        const double distance = static_cast<double>(values[i]) - origin;
        plain += distance;
        squares += distance * distance;
    }
    return {plain, squares};
}

/// Sets the counts, minimum and maximum. `first` is one of the finite values. Unless `AllFinite`, the
/// values are also copied to `cleaned`, with `first` in place of each NaN and Inf.
template <bool AllFinite, typename T>
Statistics survey(const T* values, size_t count, T first, [[maybe_unused]] T* cleaned = nullptr) {
    const hn::ScalableTag<T> tag;
    const size_t lanes = hn::Lanes(tag);
    const auto firsts = hn::Set(tag, first);
    auto lows = firsts;
    auto highs = firsts;
    size_t zeros = 0;
    size_t nan = 0;
    size_t finite = AllFinite ? count : 0;
    size_t i = 0;
    HWY_UNROLL(4)
    for (; i + lanes <= count; i += lanes) {
        auto vector = hn::LoadU(tag, values + i);
        zeros += hn::CountTrue(tag, hn::Eq(vector, hn::Zero(tag)));
        if constexpr (!AllFinite) {
            const auto isFinite = hn::Lt(hn::Abs(vector), hn::Set(tag, INFINITY));
            nan += hn::CountTrue(tag, hn::IsNaN(vector));
            finite += hn::CountTrue(tag, isFinite);
            vector = hn::IfThenElse(isFinite, vector, firsts);
            hn::StoreU(vector, tag, cleaned + i);
        }
        lows = hn::Min(lows, vector);
        highs = hn::Max(highs, vector);
    }
    std::array<T, 3 * hn::MaxLanes(tag)> candidates;
    hn::StoreU(lows, tag, candidates.data());
    hn::StoreU(highs, tag, candidates.data() + lanes);
    T* end = candidates.data() + 2 * lanes;
    for (; i < count; ++i, ++end) {
        *end = values[i];
        zeros += *end == 0 ? 1 : 0;
        if constexpr (!AllFinite) {
            nan += std::isnan(*end) ? 1 : 0;
            finite += std::isfinite(*end) ? 1 : 0;
            cleaned[i] = *end = std::isfinite(*end) ? *end : first;
        }
    }
    T low = first;
    T high = first;
    for (const T* candidate = candidates.data(); candidate != end; ++candidate) {
        low = std::min(low, *candidate);
        high = std::max(high, *candidate);
    }
    return {.count = static_cast<int64_t>(count),
            .nan = static_cast<int64_t>(nan),
            .inf = static_cast<int64_t>(count - nan - finite),
            .zeros = static_cast<int64_t>(zeros),
            .finite = static_cast<int64_t>(finite),
            .min = static_cast<WideFloat>(low),
            .max = static_cast<WideFloat>(high)};
}

void setMoments(Statistics& result, WideFloat origin, const Sums& sums) {
    result.origin = origin;
    result.meanFromOrigin = sums.plain / result.finite;
    result.squaredDeviations = std::max<WideFloat>(0, sums.squares - sums.plain * result.meanFromOrigin);
}

template <typename T> Statistics integerRun(const T* values, size_t count) {
    Statistics result = survey<true>(values, count, values[0]);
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

/// One pass over a whole run of ordinary floats. Nothing if they turn out not to be: one is not finite,
/// the squares leave a double's range, or they lie too far from the origin for their spread.
template <bool AroundZero, typename T> std::optional<Statistics> ordinaryRun(const T* values) {
    const hn::ScalableTag<double> doubles;
    const hn::ScalableTag<T> tag;
    const hn::RebindToSigned<decltype(tag)> ints;
    const size_t lanes = hn::Lanes(doubles);
    const double origin = AroundZero ? 0 : values[0];
    const auto origins = hn::Set(doubles, origin); // Subtracting a constant zero compiles to nothing.
    auto plainA = hn::Zero(doubles), plainB = plainA, plainC = plainA, plainD = plainA;
    auto squaresA = plainA, squaresB = plainA, squaresC = plainA, squaresD = plainA;
    auto lows = hn::Set(tag, values[0]), highs = lows;
    auto zeros = hn::Zero(ints);
    for (const T* step = values; step != values + runLength; step += 4 * lanes) {
        accumulate(step, origins, plainA, squaresA);
        accumulate(step + lanes, origins, plainB, squaresB);
        accumulate(step + 2 * lanes, origins, plainC, squaresC);
        accumulate(step + 3 * lanes, origins, plainD, squaresD);
        for (size_t i = 0; i < 4 * lanes; i += 2 * hn::Lanes(tag)) {
            const auto first = hn::LoadU(tag, step + i);
            const auto second = hn::LoadU(tag, step + i + hn::Lanes(tag));
            lows = hn::Min(lows, hn::Min(first, second));
            highs = hn::Max(highs, hn::Max(first, second));
            // A true lane is -1.
            zeros = hn::Sub(zeros, hn::BitCast(ints, hn::VecFromMask(tag, hn::Eq(first, hn::Zero(tag)))));
            zeros = hn::Sub(zeros, hn::BitCast(ints, hn::VecFromMask(tag, hn::Eq(second, hn::Zero(tag)))));
        }
    }
    const double plain = sumOf(plainA, plainB, plainC, plainD);
    const double squares = sumOf(squaresA, squaresB, squaresC, squaresD);
    const double mean = plain / runLength;
    const double deviations = squares - plain * mean;
    const T low = hn::GetLane(hn::MinOfLanes(tag, lows));
    const T high = hn::GetLane(hn::MaxOfLanes(tag, highs));
    const bool isInRange = squares < 1e300 && (squares > 1e-280 || (low == origin && high == origin));
    if (!isInRange || squares > deviations * runLength)
        return std::nullopt;
    return Statistics{.count = runLength,
                      .zeros = hn::GetLane(hn::SumOfLanes(ints, zeros)),
                      .finite = runLength,
                      .min = low,
                      .max = high,
                      .origin = origin,
                      .meanFromOrigin = mean,
                      .squaredDeviations = deviations};
}

/// What the run before suggests of this one. A wrong guess costs a second pass.
enum class Guess { NearZero, Finite, Anything };

template <typename T> Statistics floatRun(const T* values, size_t count, Guess guess) {
    if (count == runLength && guess != Guess::Anything) {
        if (const auto run =
                guess == Guess::NearZero ? ordinaryRun<true>(values) : ordinaryRun<false>(values))
            return *run;
    }
    const bool expectFinite = guess != Guess::Anything;
    // If one value is not finite after all, the sum says so.
    T origin = values[0];
    Sums sums = expectFinite ? sumsAround(values, count, origin) : Sums{};
    Statistics result;
    HWY_ALIGN std::array<T, runLength> cleaned;
    if (expectFinite && std::isfinite(sums.squares)) {
        result = survey<true>(values, count, origin);
    } else {
        const T* first = std::find_if(values, values + count, [](T value) { return std::isfinite(value); });
        origin = first != values + count ? *first : 0;
        result = survey<false>(values, count, origin, cleaned.data());
        if (result.finite == 0)
            return result;
        values = cleaned.data();
        sums = sumsAround(values, count, origin);
    }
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

Statistics timeRun(const Ticks* values, size_t count) {
    std::array<int64_t, runLength> times;
    size_t kept = 0;
    for (size_t i = 0; i < count; ++i) {
        times[kept] = values[i].count;
        kept += values[i].isNaT() ? 0 : 1;
    }
    Statistics result = kept > 0 ? integerRun(times.data(), kept) : Statistics{};
    result.count = static_cast<int64_t>(count);
    result.nan = result.count - result.finite;
    return result;
}

template <typename T> Statistics anyRun(DType dtype, const T* values, size_t count, Guess guess) {
    if constexpr (std::is_integral_v<T>) {
        return integerRun(values, count);
    } else if constexpr (std::is_floating_point_v<T>) {
        return floatRun(values, count, guess);
    } else if constexpr (isSmallFloat<T>) {
        std::array<float, runLength> floats;
        toFloats(dtype, reinterpret_cast<const uint8_t*>(values), {floats.data(), count});
        return floatRun(floats.data(), count, guess);
    } else if constexpr (std::is_same_v<T, Ticks>) {
        return timeRun(values, count);
    } else {
        std::array<double, runLength> magnitudes;
        toDoubles(dtype, reinterpret_cast<const uint8_t*>(values), {magnitudes.data(), count});
        return floatRun(magnitudes.data(), count, guess);
    }
}

void statisticsKernel(const Block& block, Statistics* total) {
    visitNumeric(block.dtype, [&]<typename T>(T) {
        const std::span<const T> values = block.values<T>();
        Guess guess = Guess::NearZero;
        for (size_t done = 0; done < values.size(); done += runLength) {
            const Statistics run =
                anyRun(block.dtype, values.data() + done, std::min(runLength, values.size() - done), guess);
            const bool isNearZero = std::abs(run.min) <= 16 * (run.max - run.min);
            guess = isNearZero ? Guess::NearZero : Guess::Finite;
            if (run.finite < run.count)
                guess = Guess::Anything;
            total->merge(run);
        }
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
