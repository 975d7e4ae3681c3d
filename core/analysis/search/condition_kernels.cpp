#include "core/analysis/search/condition.h"
#include "core/array/convert.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/analysis/search/condition_kernels.cpp"
#include <hwy/foreach_target.h>

#include "core/array/lanes-inl.h"

HWY_BEFORE_NAMESPACE();
namespace tg::HWY_NAMESPACE {

/// A run is counted first, and looked at one value at a time only if it holds a match.
constexpr size_t searchRun = 2048;

/// The least float that is not below `bound`.
template <typename T> T roundedUp(WideFloat bound) {
    constexpr WideFloat most = std::numeric_limits<T>::max();
    const auto near = static_cast<T>(std::isinf(bound) ? bound : std::clamp(bound, -most, most));
    return near < bound ? std::nextafter(near, std::numeric_limits<T>::infinity()) : near;
}

/// Of a whole run. It is quicker than counting.
template <typename T> bool areFinite(const T* values) {
    const hn::ScalableTag<T> tag;
    const size_t lanes = hn::Lanes(tag);
    // A value less itself is 0, unless it is NaN or Inf.
    const auto fault = [&](size_t i) HWY_ATTR {
        const auto vector = hn::LoadU(tag, values + i);
        return hn::Sub(vector, vector);
    };
    auto faults = hn::Zero(tag);
    for (size_t i = 0; i < searchRun; i += 4 * lanes)
        faults = hn::Or(faults, hn::Or(hn::Or(fault(i), fault(i + lanes)),
                                       hn::Or(fault(i + 2 * lanes), fault(i + 3 * lanes))));
    return hn::AllFalse(tag, hn::IsNaN(faults));
}

/// A Condition in the type of the values, which selects exactly the same ones.
template <typename T> class Matcher {
public:
    explicit Matcher(const Condition& condition, T least = std::numeric_limits<T>::lowest())
        : m_ignoresSign(condition.ignoresSign), m_isInverted(condition.isInverted) {
        if constexpr (std::is_floating_point_v<T>) {
            m_low = roundedUp<T>(condition.low);
            m_high = -roundedUp<T>(-condition.high);
            constexpr T most = std::numeric_limits<T>::max();
            m_shunsFinite = m_isInverted ? m_low <= -most && m_high >= most : m_low > most;
        } else {
            const WideFloat low = std::max<WideFloat>(std::ceil(condition.low), least);
            const auto high = std::min<WideFloat>(std::floor(condition.high), std::numeric_limits<T>::max());
            m_low = low <= high ? static_cast<T>(low) : T{1};
            m_high = low <= high ? static_cast<T>(high) : T{0};
        }
    }

    bool holds(T value) const {
        if constexpr (std::is_floating_point_v<T>)
            value = m_ignoresSign ? std::abs(value) : value;
        return (value >= m_low && value <= m_high) != m_isInverted;
    }

    size_t count(const T* values, size_t length) const {
        if constexpr (std::is_floating_point_v<T>) {
            if (m_shunsFinite && length == searchRun && areFinite(values))
                return 0;
        }
        const hn::ScalableTag<T> tag;
        const size_t lanes = hn::Lanes(tag);
        const auto lows = hn::Set(tag, m_low);
        const auto highs = hn::Set(tag, m_high);
        [[maybe_unused]] const auto signs = hn::Set(tag, m_ignoresSign ? static_cast<T>(-0.0) : T{0});
        size_t inside = 0;
        size_t i = 0;
        for (; i + lanes <= length; i += lanes) {
            const auto vector = hn::LoadU(tag, values + i);
            if constexpr (std::is_floating_point_v<T>) {
                const auto compared = hn::AndNot(signs, vector);
                inside += hn::CountTrue(tag, hn::And(hn::Ge(compared, lows), hn::Le(compared, highs)));
            } else {
                inside += hn::CountTrue(tag, hn::Not(hn::Or(hn::Lt(vector, lows), hn::Gt(vector, highs))));
            }
        }
        size_t found = m_isInverted ? i - inside : inside;
        for (; i < length; ++i)
            found += holds(values[i]) ? 1 : 0;
        return found;
    }

private:
    T m_low;
    T m_high;
    bool m_ignoresSign;
    bool m_isInverted;
    bool m_shunsFinite = false;
};

int64_t matchesKernel(const Block& block, const Condition& condition, int64_t limit,
                      std::vector<int64_t>* positions) {
    const auto count = static_cast<size_t>(block.count());
    const int64_t itemSize = dtypeSize(block.dtype);
    const auto search = [&](const auto& matcher, const auto& valuesOf) {
        int64_t total = 0;
        for (size_t done = 0; done < count; done += searchRun) {
            const size_t length = std::min(searchRun, count - done);
            const auto* values = valuesOf(block.data.data() + done * itemSize, length);
            const size_t found = matcher.count(values, length);
            total += static_cast<int64_t>(found);
            for (size_t i = 0; found > 0 && i < length && std::ssize(*positions) < limit; ++i) {
                if (matcher.holds(values[i]))
                    positions->push_back(static_cast<int64_t>(done + i));
            }
        }
        return total;
    };
    return visitNumeric(block.dtype, [&]<typename T>(T) {
        if constexpr (isSmallFloat<T>) {
            std::array<float, searchRun> floats;
            return search(Matcher<float>(condition), [&](const uint8_t* bytes, size_t length) {
                toFloats(block.dtype, bytes, {floats.data(), length});
                return floats.data();
            });
        } else if constexpr (isComplex<T>) {
            std::array<double, searchRun> magnitudes;
            return search(Matcher<double>(condition), [&](const uint8_t* bytes, size_t length) {
                toDoubles(block.dtype, bytes, {magnitudes.data(), length});
                return magnitudes.data();
            });
        } else {
            constexpr bool isTime = std::is_same_v<T, Ticks>;
            using Lane = std::conditional_t<isTime, int64_t, T>;
            // NaT, the lowest int64, is kept out of every range, as a NaN is.
            return search(Matcher<Lane>(condition, std::numeric_limits<Lane>::lowest() + (isTime ? 1 : 0)),
                          [](const uint8_t* bytes, size_t) { return reinterpret_cast<const Lane*>(bytes); });
        }
    });
}

} // namespace tg::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tg {

HWY_EXPORT(matchesKernel);

int64_t matchesIn(const Block& block, const Condition& condition, int64_t limit,
                  std::vector<int64_t>& positions) {
    return HWY_DYNAMIC_DISPATCH(matchesKernel)(block, condition, limit, &positions);
}

} // namespace tg
#endif
