#include "core/analysis/statistics/histogram.h"
#include "core/array/convert.h"

#include <algorithm>
#include <array>
#include <cfloat>
#include <cmath>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/analysis/statistics/histogram_kernels.cpp"
#include <hwy/foreach_target.h>

#include "core/array/lanes-inl.h"

HWY_BEFORE_NAMESPACE();
namespace tg::HWY_NAMESPACE {

/// A whole number of vectors, on any target.
constexpr size_t binningRun = 1024;

void evenSlotsKernel(const Block& block, const Bins& bins, int64_t* slots) {
    // Slot i holds the values from bounds[i] up to, but not including, bounds[i + 1].
    std::vector<double> bounds{-DBL_MAX};
    bounds.insert(bounds.end(), bins.edges.begin(), bins.edges.end());
    const double low = bounds[1];
    const auto binCount = static_cast<double>(bins.edges.size() - 1);
    const double scale = binCount / (bounds.back() - low);
    bounds.back() = std::nextafter(bounds.back(), INFINITY);
    bounds.push_back(INFINITY);

    const hn::ScalableTag<double> doubles;
    const hn::Rebind<int32_t, decltype(doubles)> ints;
    const auto one = hn::Set(doubles, 1);
    std::array<double, binningRun> values{};
    std::array<int32_t, binningRun> guesses;
    const auto count = static_cast<size_t>(block.count());
    for (size_t done = 0; done < count; done += binningRun) {
        const size_t length = std::min(binningRun, count - done);
        toDoubles(block.dtype, block.data.data() + done * dtypeSize(block.dtype), {values.data(), length});
        for (size_t i = 0; i < length; i += hn::Lanes(doubles)) {
            const auto distance = hn::Sub(hn::LoadU(doubles, &values[i]), hn::Set(doubles, low));
            const auto place = hn::MulAdd(distance, hn::Set(doubles, scale), one);
            const auto number = hn::IfThenElseZero(hn::Gt(place, hn::Zero(doubles)), place); // Not NaN.
            hn::StoreU(hn::DemoteTo(ints, hn::Min(number, hn::Set(doubles, binCount + 1))), ints,
                       &guesses[i]);
        }
        for (size_t i = 0; i < length; ++i) {
            const double value = values[i];
            size_t slot = guesses[i];
            if (!(value >= bounds[slot] && value < bounds[slot + 1])) [[unlikely]] {
                if (!std::isfinite(value))
                    continue;
                slot = bins.slotOf(value); // Rounding took the guess across an edge.
            }
            ++slots[slot];
        }
    }
}

} // namespace tg::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tg {

HWY_EXPORT(evenSlotsKernel);

void countInSlots(const Block& block, const Bins& bins, std::span<int64_t> slots) {
    if (bins.isEven)
        return HWY_DYNAMIC_DISPATCH(evenSlotsKernel)(block, bins, slots.data());
    std::array<double, 1024> rounded;
    const auto count = static_cast<size_t>(block.count());
    visitNumeric(block.dtype, [&]<typename T>(T) {
        for (size_t done = 0; done < count; done += rounded.size()) {
            const auto values = block.values<T>().subspan(done, std::min(rounded.size(), count - done));
            toDoubles(block.dtype, block.data.data() + done * sizeof(T), {rounded.data(), values.size()});
            for (size_t i = 0; i < values.size(); ++i) {
                WideFloat value = rounded[i];
                if constexpr (std::is_integral_v<T>)
                    value = values[i];
                else if constexpr (std::is_same_v<T, Ticks>)
                    value = values[i].count;
                if (std::isfinite(rounded[i]))
                    ++slots[bins.slotOf(value)];
            }
        }
    });
}

} // namespace tg
#endif
