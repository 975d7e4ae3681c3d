#include "core/analysis/diff/exact_values.h"

#include "core/array/time_text.h"

#include <algorithm>
#include <chrono>

namespace tg {
namespace {

enum Unit { Generic, Years, Months, Weeks, Days };

/// For each of `timeUnits`, how many of the next it holds. A month holds no fixed number of weeks.
constexpr std::array<int, timeUnits.size()> nextUnits{1,    12,   1,    7,    24,   60,   60,
                                                      1000, 1000, 1000, 1000, 1000, 1000, 1};

int unitOf(DType dtype) {
    return static_cast<int>(std::ranges::find(timeUnits, timeUnitOf(dtype)) - timeUnits.begin());
}

bool isDuration(DType dtype) {
    return dtype >= DType::TimeDelta;
}

bool needsCalendar(DType a, DType b) {
    const auto [coarse, fine] = std::minmax({unitOf(a), unitOf(b)});
    return coarse != Generic && coarse <= Months && fine > Months;
}

WideInteger daysBefore(WideInteger month) {
    // The calendar repeats every 400 years, which brings any month within std::chrono's range.
    using namespace std::chrono;
    const sys_days first{(1970y / January + months(static_cast<int>(month % 4800))) / 1};
    return month / 4800 * 146'097 + first.time_since_epoch().count();
}

WideInteger inUnit(Ticks ticks, int from, int to) {
    if (ticks.isNaT())
        return notATime;
    WideInteger count = ticks.count;
    for (int unit = from; from != Generic && unit < to; ++unit) {
        if (unit == Months) {
            count = daysBefore(count);
            unit = Weeks;
        } else if (std::abs(static_cast<WideFloat>(count)) * nextUnits[unit] > 0x1p125L) {
            fail(ErrorKind::OverLimit, "{} {} is beyond the limit of 2^125 {} for comparing times",
                 ticks.count, timeUnits[from], timeUnits[to]);
        } else {
            count *= nextUnits[unit];
        }
    }
    return count;
}

} // namespace

CommonKind commonKindOf(DType a, DType b) {
    const auto [low, high] = std::minmax({dtypeKind(a), dtypeKind(b)});
    if (high <= DTypeKind::Unsigned)
        return CommonKind::Integers;
    if (high <= DTypeKind::Complex)
        return high == DTypeKind::Float ? CommonKind::Reals : CommonKind::Complexes;
    if (low != high)
        return CommonKind::Never;
    if (high == DTypeKind::String)
        return CommonKind::Strings;
    return isDuration(a) != isDuration(b) || (isDuration(a) && needsCalendar(a, b)) ? CommonKind::Never
                                                                                    : CommonKind::Times;
}

DType commonTimeUnit(DType a, DType b) {
    const int unit = std::max<int>({unitOf(a), unitOf(b), needsCalendar(a, b) ? Days : Generic});
    return static_cast<DType>(static_cast<int>(DType::TimeDelta) + unit);
}

std::vector<WideInteger> exactIntegers(const Block& block, DType other) {
    std::vector<WideInteger> values(block.count());
    visitNumeric(block.dtype, [&]<typename T>(T) {
        if constexpr (std::is_integral_v<T>) {
            std::ranges::copy(block.values<T>(), values.begin());
        } else if constexpr (std::is_same_v<T, Ticks>) {
            const int from = unitOf(block.dtype);
            const int to = unitOf(commonTimeUnit(block.dtype, other));
            std::ranges::transform(block.values<T>(), values.begin(),
                                   [&](Ticks ticks) { return inUnit(ticks, from, to); });
        }
    });
    return values;
}

std::vector<WideComplex> exactNumbers(const Block& block) {
    std::vector<WideComplex> values(block.count());
    visitNumeric(block.dtype, [&]<typename T>(T) {
        if constexpr (isSmallFloat<T>)
            std::ranges::transform(block.values<T>(), values.begin(),
                                   [&](T value) { return floatOf(block.dtype, value); });
        else if constexpr (!std::is_same_v<T, Ticks>)
            std::copy_n(block.values<T>().begin(), values.size(), values.begin());
    });
    return values;
}

bool isFinite(WideComplex value) {
    return std::isfinite(value.real()) && std::isfinite(value.imag());
}

bool isAlike(WideComplex a, WideComplex b) {
    const auto isNaN = [](WideComplex value) { return std::isnan(value.real()) || std::isnan(value.imag()); };
    return a == b || (isNaN(a) && isNaN(b));
}

Block runOf(const Block& block, int64_t first, int64_t count) {
    const int64_t size = dtypeSize(block.dtype);
    count = std::min(count, block.data.size() / size - first);
    return {block.dtype, {count}, block.data.part(first * size, count * size), {}};
}

} // namespace tg
