#include "core/render/gaps.h"
#include "core/render/pooling/kernels.h"

#include <algorithm>
#include <array>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/render/pooling/fold_kernels.cpp"
#include <hwy/foreach_target.h>

#include "core/array/lanes-inl.h"

HWY_BEFORE_NAMESPACE();
namespace tg::HWY_NAMESPACE {

/// Calls `step(tag, position)` with whole vectors, and then with single lanes for the rest.
template <typename Lane, typename Step> HWY_INLINE void forEachVector(size_t count, const Step& step) {
    const hn::ScalableTag<Lane> whole;
    size_t i = 0;
    for (; i + hn::Lanes(whole) <= count; i += hn::Lanes(whole))
        step(whole, i);
    for (; i < count; ++i)
        step(hn::CappedTag<Lane, 1>(), i);
}

void foldRowKernel(const double* row, size_t count, const ColumnFolds& folds) {
    forEachVector<double>(count, [=](auto tag, size_t i) HWY_ATTR {
        const auto value = hn::LoadU(tag, row + i);
        const auto isFinite = hn::IsFinite(value);
        const auto low = hn::LoadU(tag, folds.low + i);
        const auto high = hn::LoadU(tag, folds.high + i);
        const auto nonFinite = hn::LoadU(tag, folds.nonFinite + i);
        hn::StoreU(hn::IfThenElse(isFinite, hn::Min(low, value), low), tag, folds.low + i);
        hn::StoreU(hn::IfThenElse(isFinite, hn::Max(high, value), high), tag, folds.high + i);
        hn::StoreU(hn::Add(hn::LoadU(tag, folds.sum + i), hn::IfThenElseZero(isFinite, value)), tag,
                   folds.sum + i);
        const auto agrees =
            hn::Or(hn::Or(hn::Eq(nonFinite, hn::Zero(tag)), hn::Eq(nonFinite, value)), hn::IsNaN(value));
        const auto joined = hn::IfThenElse(agrees, value, hn::Set(tag, bothInfinities));
        hn::StoreU(hn::IfThenElse(hn::Or(isFinite, hn::IsNaN(nonFinite)), nonFinite, joined), tag,
                   folds.nonFinite + i);
    });
}

template <typename Tag, typename T> HWY_INLINE auto loadLanes(Tag tag, const T* values) {
    if constexpr (std::is_floating_point_v<T>)
        return hn::LoadU(tag, values);
    else
        return hn::ConvertTo(
            tag, hn::PromoteTo(hn::RebindToSigned<Tag>(), hn::LoadU(hn::Rebind<T, Tag>(), values)));
}

/// Assumes that the values are finite, and says whether they were: a sum shows any that is not.
template <typename T>
bool foldIfFinite(const T* values, const Strip& strip, size_t stride, const ColumnFolds& folds,
                  ValueRange& range) {
    using Lane = std::conditional_t<std::is_same_v<T, double>, double, float>;
    // Distances from the first row are summed, so that a large offset costs no digits.
    HWY_ALIGN std::array<Lane, Strip::mostColumns> lows, highs, firsts, distances;
    // What a log scale starts from may be no bin's extreme.
    HWY_ALIGN std::array<Lane, hn::MaxLanes(hn::ScalableTag<Lane>())> positives;
    positives.fill(INFINITY);
    const int64_t rows = strip.rows;
    bool areFinite = true;
    forEachVector<Lane>(strip.columns, [&](auto tag, size_t i) HWY_ATTR {
        const auto first = loadLanes(tag, values + i);
        const auto ifPositive = [tag](auto value) HWY_ATTR {
            return hn::IfThenElse(hn::Gt(value, hn::Zero(tag)), value, hn::Inf(tag));
        };
        auto positive = ifPositive(first);
        auto low = first;
        auto high = first;
        auto distance = hn::Sub(first, first);
        for (int64_t row = 1; row < rows; ++row) {
            const auto value = loadLanes(tag, values + row * stride + i);
            low = hn::Min(low, value);
            high = hn::Max(high, value);
            positive = hn::Min(positive, ifPositive(value));
            distance = hn::Add(distance, hn::Sub(value, first));
        }
        areFinite &= hn::AllTrue(tag, hn::IsFinite(distance));
        hn::StoreU(hn::Min(positive, hn::LoadU(tag, positives.data())), tag, positives.data());
        hn::StoreU(low, tag, &lows[i]);
        hn::StoreU(high, tag, &highs[i]);
        hn::StoreU(first, tag, &firsts[i]);
        hn::StoreU(distance, tag, &distances[i]);
    });
    if (!areFinite)
        return false;
    range.lowestPositive = std::min<double>(range.lowestPositive, std::ranges::min(positives));
    forEachVector<double>(strip.columns, [&, out = folds](auto tag, size_t i) HWY_ATTR {
        const auto wide = [&](const auto& lanes) HWY_ATTR {
            if constexpr (std::is_same_v<Lane, double>)
                return hn::LoadU(tag, &lanes[i]);
            else
                return hn::PromoteTo(tag, hn::LoadU(hn::Rebind<float, decltype(tag)>(), &lanes[i]));
        };
        hn::StoreU(wide(lows), tag, out.low + i);
        hn::StoreU(wide(highs), tag, out.high + i);
        hn::StoreU(hn::MulAdd(wide(firsts), hn::Set(tag, static_cast<double>(rows)), wide(distances)), tag,
                   out.sum + i);
    });
    return true;
}

bool foldStripKernel(const Strip& strip, ComplexPart part, const ColumnFolds& folds, ValueRange& range) {
    const auto columns = static_cast<size_t>(strip.columns);
    const auto rowAt = [&, step = strip.stride * dtypeSize(strip.dtype)](int64_t row) {
        return strip.first + row * step;
    };
    const bool isDone = visitNumeric(strip.dtype, [&]<typename T>(T) {
        if constexpr (std::is_floating_point_v<T> || (std::is_integral_v<T> && sizeof(T) <= 2)) {
            return foldIfFinite(reinterpret_cast<const T*>(strip.first), strip, strip.stride, folds, range);
        } else {
            std::array<std::conditional_t<isSmallFloat<T>, float, double>, Strip::mostValues> converted;
            for (int64_t row = 0; row < strip.rows; ++row) {
                if constexpr (isSmallFloat<T>)
                    toFloats(strip.dtype, rowAt(row), {&converted[row * columns], columns});
                else
                    toDoubles(strip.dtype, rowAt(row), {&converted[row * columns], columns}, part);
            }
            return foldIfFinite(converted.data(), strip, columns, folds, range);
        }
    });
    if (isDone)
        return true;
    std::fill_n(folds.low, columns, INFINITY);
    std::fill_n(folds.high, columns, -INFINITY);
    std::fill_n(folds.sum, columns, 0);
    std::fill_n(folds.nonFinite, columns, 0);
    std::array<double, Strip::mostColumns> values;
    for (int64_t row = 0; row < strip.rows; ++row) {
        toDoubles(strip.dtype, rowAt(row), {values.data(), columns}, part);
        foldRowKernel(values.data(), columns, folds);
        range.include({values.data(), columns});
    }
    return false;
}

void meanKernel(double* sums, size_t count, const double* lows, const double* highs, double cells) {
    forEachVector<double>(count, [=](auto tag, size_t i) HWY_ATTR {
        const auto low = hn::LoadU(tag, lows + i);
        const auto high = hn::LoadU(tag, highs + i);
        const auto half = hn::Set(tag, 0.5);
        const auto mean = hn::Div(hn::LoadU(tag, sums + i), hn::Set(tag, cells));
        // A sum may overflow, or round to beyond the extremes.
        const auto middle = hn::Add(hn::Mul(low, half), hn::Mul(high, half));
        hn::StoreU(hn::Min(hn::Max(hn::IfThenElse(hn::IsFinite(mean), mean, middle), low), high), tag,
                   sums + i);
    });
}

void includeKernel(const double* values, size_t count, ValueRange& range) {
    const hn::ScalableTag<double> tag;
    const auto top = hn::Inf(tag);
    const auto bottom = hn::Neg(top);
    auto low = hn::Set(tag, range.low);
    auto high = hn::Set(tag, range.high);
    auto lowestPositive = hn::Set(tag, range.lowestPositive);
    const auto include = [&](hn::Vec<decltype(tag)> value) HWY_ATTR {
        const auto isFinite = hn::IsFinite(value);
        low = hn::Min(low, hn::IfThenElse(isFinite, value, top));
        high = hn::Max(high, hn::IfThenElse(isFinite, value, bottom));
        lowestPositive = hn::Min(lowestPositive, hn::IfThenElse(hn::Gt(value, hn::Zero(tag)), value, top));
        if (!hn::AllTrue(tag, isFinite)) {
            range.hasNan |= !hn::AllFalse(tag, hn::IsNaN(value));
            range.hasPlusInf |= !hn::AllFalse(tag, hn::Eq(value, top));
            range.hasMinusInf |= !hn::AllFalse(tag, hn::Eq(value, bottom));
        }
    };
    size_t i = 0;
    for (; i + hn::Lanes(tag) <= count; i += hn::Lanes(tag))
        include(hn::LoadU(tag, values + i));
    for (; i < count; ++i)
        include(hn::Set(tag, values[i]));
    // Where vectors are emulated, MinOfLanes and MaxOfLanes turn infinity into the largest double.
    HWY_ALIGN std::array<double, hn::MaxLanes(tag)> lanes;
    const auto lanesOf = [&](hn::Vec<decltype(tag)> vector) HWY_ATTR {
        hn::StoreU(vector, tag, lanes.data());
        return std::span(lanes.data(), hn::Lanes(tag));
    };
    range.low = std::ranges::min(lanesOf(low));
    range.high = std::ranges::max(lanesOf(high));
    range.lowestPositive = std::ranges::min(lanesOf(lowestPositive));
}

} // namespace tg::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tg {

HWY_EXPORT(foldRowKernel);
HWY_EXPORT(foldStripKernel);
HWY_EXPORT(meanKernel);
HWY_EXPORT(includeKernel);

void foldRow(std::span<const double> row, const ColumnFolds& folds) {
    HWY_DYNAMIC_DISPATCH(foldRowKernel)(row.data(), row.size(), folds);
}

bool foldStrip(const Strip& strip, ComplexPart part, const ColumnFolds& folds, ValueRange& range) {
    return HWY_DYNAMIC_DISPATCH(foldStripKernel)(strip, part, folds, range);
}

void takeMeans(std::span<double> sums, const double* lows, const double* highs, int64_t cells) {
    HWY_DYNAMIC_DISPATCH(meanKernel)(sums.data(), sums.size(), lows, highs, static_cast<double>(cells));
}

void ValueRange::include(std::span<const double> values) {
    const bool hadNan = std::exchange(hasNan, false);
    HWY_DYNAMIC_DISPATCH(includeKernel)(values.data(), values.size(), *this);
    if (hasNan && std::ranges::any_of(values, isGap)) {
        hasGaps = true;
        hasNan = std::ranges::any_of(values, [](double value) { return std::isnan(value) && !isGap(value); });
    }
    hasNan = hasNan || hadNan;
}

} // namespace tg
#endif
