#include "ui/features/scan/histogram_request.h"

#include "core/analysis/statistics/histogram.h"

namespace tg::ui {

HistogramAnswer answer(const HistogramRequest& request, const Statistics& statistics, Job& job) {
    constexpr int64_t mostBins = 64;
    if (statistics.finite == 0)
        return {};
    const auto& [array, box, percent, wantsLogarithmicValues, wantsSymmetricLog] = request;
    HistogramAnswer result{.range = clippedRange(*array, box, statistics, percent, job),
                           .dtype = array->dtype};
    std::pair<WideFloat, WideFloat> range = result.range;
    if (percent == 0)
        range = {statistics.min, statistics.max}; // Which doubles may round.

    const auto [low, high] = result.range;
    if (wantsSymmetricLog && high - low > std::max(-low, high) / 1000) {
        const ColourScale scale = scaleFor({.lockedRange = result.range, .symmetricLog = true}, {});
        Bins bins{{range.first}};
        for (double edge = 1; edge < mostBins; ++edge)
            bins.edges.push_back(
                scale.valueAt(std::lerp(scale.placeOf(low), scale.placeOf(high), edge / mostBins)));
        bins.edges.push_back(range.second);
        result.symmetricLog = scale;
        result.histogram = computeHistogram(*array, box, bins, job);
        return result;
    }
    const double positive = !wantsLogarithmicValues ? high
                            : low > 0               ? low
                                                    : lowestPositive(*array, box, job).value_or(high);
    result.hasLogarithmicValues = positive < high;
    const DTypeKind kind = dtypeKind(array->dtype);
    result.hasWholeNumbers =
        !result.hasLogarithmicValues && kind != DTypeKind::Float && kind != DTypeKind::Complex;
    const auto cut = result.hasWholeNumbers ? Bins::ofWholeNumbers : Bins::even;
    const Bins bins = result.hasLogarithmicValues ? Bins::logarithmic(positive, high, mostBins)
                                                  : cut(range.first, range.second, mostBins, array->dtype);
    result.histogram = computeHistogram(*array, box, bins, job);
    return result;
}

} // namespace tg::ui
