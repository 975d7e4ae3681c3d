// Highway includes this file once for each target, hence the toggle in place of an include guard.
#if defined(TG_LANES_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef TG_LANES_INL_H
#undef TG_LANES_INL_H
#else
#define TG_LANES_INL_H
#endif

#include <hwy/highway.h>

#include <type_traits>

HWY_BEFORE_NAMESPACE();
namespace tg::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

/// One vector of doubles from as many values of any built-in number type.
template <typename T> HWY_INLINE auto loadAsDoubles(const T* values) {
    const hn::ScalableTag<double> doubles;
    const hn::Rebind<int32_t, decltype(doubles)> ints;
    const auto stored = hn::LoadU(hn::Rebind<T, decltype(doubles)>(), values);
    if constexpr (std::is_same_v<T, double>) {
        return stored;
    } else if constexpr (sizeof(T) == 8) {
        return hn::ConvertTo(doubles, stored);
    } else if constexpr (std::is_same_v<T, uint32_t>) {
        // Only signed integers promote, so move the range down and back up.
        const auto lowered = hn::Xor(hn::BitCast(ints, stored), hn::Set(ints, INT32_MIN));
        return hn::Add(hn::PromoteTo(doubles, lowered), hn::Set(doubles, 0x1p31));
    } else if constexpr (sizeof(T) == 4) {
        return hn::PromoteTo(doubles, stored);
    } else {
        return hn::PromoteTo(doubles, hn::PromoteTo(ints, stored));
    }
}

} // namespace tg::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
