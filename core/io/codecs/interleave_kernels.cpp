#include "core/io/codecs/interleave.h"

#include <algorithm>
#include <array>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/io/codecs/interleave_kernels.cpp"
#include <hwy/foreach_target.h>

#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace tg::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

using Planes = std::array<const uint8_t*, 8>;

/// Does whole vectors of items of 2, 4 or 8 bytes, and says how many items that was.
int64_t interleaveKernel(Planes from, int64_t planes, int64_t count, uint8_t* to) {
    constexpr size_t mostLanes = 32;
    const hn::CappedTag<uint8_t, mostLanes> bytes;
    const hn::CappedTag<uint32_t, mostLanes / 4> words;
    const auto lanes = static_cast<int64_t>(hn::Lanes(bytes));
    if (planes != 2 && planes != 4 && planes != 8)
        return 0;
    int64_t done = 0;
    for (; done + lanes <= count; done += lanes, to += lanes * planes) {
        const auto plane = [&](int64_t number) HWY_ATTR { return hn::LoadU(bytes, from[number] + done); };
        if (planes == 2) {
            hn::StoreInterleaved2(plane(0), plane(1), bytes, to);
        } else if (planes == 4) {
            hn::StoreInterleaved4(plane(0), plane(1), plane(2), plane(3), bytes, to);
        } else {
            std::array<uint32_t, mostLanes> low;
            std::array<uint32_t, mostLanes> high;
            std::array<uint32_t, 2 * mostLanes> both;
            hn::StoreInterleaved4(plane(0), plane(1), plane(2), plane(3), bytes,
                                  reinterpret_cast<uint8_t*>(low.data()));
            hn::StoreInterleaved4(plane(4), plane(5), plane(6), plane(7), bytes,
                                  reinterpret_cast<uint8_t*>(high.data()));
            for (size_t i = 0; i < hn::Lanes(bytes); i += hn::Lanes(words))
                hn::StoreInterleaved2(hn::LoadU(words, &low[i]), hn::LoadU(words, &high[i]), words,
                                      &both[2 * i]);
            std::copy_n(reinterpret_cast<const uint8_t*>(both.data()), 8 * lanes, to);
        }
    }
    return done;
}

} // namespace tg::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tg {

HWY_EXPORT(interleaveKernel);

namespace {

template <typename PlaneAt>
void interleavePlanes(PlaneAt planeAt, int64_t planes, int64_t count, uint8_t* to) {
    std::array<const uint8_t*, 8> few{};
    for (int64_t plane = 0; plane < std::min(planes, std::ssize(few)); ++plane)
        few[plane] = planeAt(plane);
    // So few items at a time that they stay in the processor's cache from one plane to the next.
    constexpr int64_t run = 512;
    for (int64_t first = HWY_DYNAMIC_DISPATCH(interleaveKernel)(few, planes, count, to); first < count;
         first += run) {
        for (int64_t plane = 0; plane < planes; ++plane) {
            const uint8_t* const from = planeAt(plane);
            for (int64_t item = first; item < std::min(count, first + run); ++item)
                to[item * planes + plane] = from[item];
        }
    }
}

} // namespace

void interleave(const uint8_t* from, int64_t planes, int64_t count, uint8_t* to) {
    interleavePlanes([=](int64_t plane) { return from + plane * count; }, planes, count, to);
}

void interleave(std::span<const uint8_t* const> planes, int64_t count, uint8_t* to) {
    interleavePlanes([=](int64_t plane) { return planes[plane]; }, std::ssize(planes), count, to);
}

} // namespace tg
#endif
