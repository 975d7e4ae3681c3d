#include "core/render/colours/colour_map.h"
#include "core/render/colours/label_colours.h"
#include "core/render/gaps.h"

#include <algorithm>
#include <array>
#include <cmath>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/render/colours/colour_kernels.cpp"
#include <hwy/foreach_target.h>

#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace tg::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

/// Says whether all the values were finite. Those that are not get some colour of the table.
template <typename Tag>
HWY_INLINE bool lookUpLanes(Tag tag, const double* values, double low, double span, const Rgb* table,
                            Rgb* out) {
    const hn::Rebind<int32_t, Tag> indices;
    const hn::Rebind<Rgb, Tag> colours;
    const auto value = hn::LoadU(tag, values);
    const auto isFinite = hn::IsFinite(value);
    const auto fraction = hn::Div(hn::Sub(value, hn::Set(tag, low)), hn::Set(tag, span));
    const auto level = hn::MulAdd(fraction, hn::Set(tag, 255), hn::Set(tag, 0.5));
    const auto clamped =
        hn::Min(hn::Max(hn::IfThenZeroElse(hn::IsNaN(level), level), hn::Zero(tag)), hn::Set(tag, 255));
    hn::StoreU(hn::GatherIndex(colours, table, hn::DemoteTo(indices, clamped)), colours, out);
    return hn::AllTrue(tag, isFinite);
}

bool lookUpKernel(const double* values, size_t count, double low, double span, const Rgb* table, Rgb* out) {
    const hn::ScalableTag<double> doubles;
    bool allFinite = true;
    size_t i = 0;
    for (; i + hn::Lanes(doubles) <= count; i += hn::Lanes(doubles))
        allFinite &= lookUpLanes(doubles, values + i, low, span, table, out + i);
    for (; i < count; ++i)
        allFinite &= lookUpLanes(hn::CappedTag<double, 1>(), values + i, low, span, table, out + i);
    return allFinite;
}

} // namespace tg::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tg {

HWY_EXPORT(lookUpKernel);

void colourise(std::span<const double> values, const ColourScale& scale, Rgb* out) {
    if (scale.map == ColourMap::Labels)
        return colouriseLabels(values, out);
    const bool isRescaled =
        scale.logarithmic || scale.linearWithin > 0 || !std::isfinite(scale.high - scale.low);
    const auto placeOf = [&](double value) { return scale.placeOf(value); };
    const double low = isRescaled ? placeOf(scale.low) : scale.low;
    const double span = (isRescaled ? placeOf(scale.high) : scale.high) - low;

    std::array<double, 1024> places;
    for (size_t done = 0; done < values.size(); done += places.size()) {
        const auto run = values.subspan(done, std::min(places.size(), values.size() - done));
        if (isRescaled)
            std::ranges::transform(run, places.begin(), placeOf);
        if (HWY_DYNAMIC_DISPATCH(lookUpKernel)(isRescaled ? places.data() : run.data(), run.size(), low, span,
                                               coloursOf(scale.map).data(), out + done))
            continue;
        for (size_t i = 0; i < run.size(); ++i) {
            if (std::isnan(run[i]))
                out[done + i] = isGap(run[i]) ? missingColour : scale.colourOfNan();
            else if (std::isinf(run[i]))
                out[done + i] = run[i] > 0 ? plusInfColour : minusInfColour;
            else if (scale.logarithmic && run[i] <= 0)
                out[done + i] = notPositiveColour;
        }
    }
}

} // namespace tg
#endif
