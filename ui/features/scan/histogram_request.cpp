#include "ui/features/scan/histogram_request.h"

#include "core/analysis/summary/value_summary.h"
#include "core/io/bytes/byte_source.h"

namespace tg::ui {
namespace {

constexpr int64_t mostBins = 64;

bool holdsWholeNumbers(DType dtype) {
    return dtypeKind(dtype) != DTypeKind::Float && dtypeKind(dtype) != DTypeKind::Complex;
}

/// Unlike that of `arrayOf`, it takes no room in the cache.
ArrayPtr arrayInMemory(const Block& values) {
    const int64_t size = dtypeSize(values.dtype);
    Array array{.dtype = values.dtype, .shape = values.shape};
    array.layout = Strided{memorySource(values.data), 0, {size}, size};
    return std::make_shared<const Array>(std::move(array));
}

/// `statistics` are those of the box.
HistogramAnswer answerByReading(const HistogramRequest& request, const Statistics& statistics, Job& job) {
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
    result.hasWholeNumbers = !result.hasLogarithmicValues && holdsWholeNumbers(array->dtype);
    const auto cut = result.hasWholeNumbers ? Bins::ofWholeNumbers : Bins::even;
    const Bins bins = result.hasLogarithmicValues ? Bins::logarithmic(positive, high, mostBins)
                                                  : cut(range.first, range.second, mostBins, array->dtype);
    result.histogram = computeHistogram(*array, box, bins, job);
    return result;
}

} // namespace

bool isAtHand(const HistogramRequest& request) {
    return hasSummary(request.array, request.box) &&
           (request.isPlain() || elementCount(shapeOf(request.box)) <= ValueSummary::mostValues);
}

HistogramAnswer answer(const HistogramRequest& request, Job& job) {
    const ArrayPtr& array = request.array;
    const bool isWhole = request.box == wholeBox(array->shape);
    if (array->items() || array->problem())
        return answerByReading(request,
                               isWhole ? wholeStatistics(array, Keep::Statistics, job)
                                       : computeStatistics(*array, request.box, job),
                               job);
    const SummaryPtr summary = summaryOf(array, request.box, job);
    const Statistics& statistics = summary->statistics;
    if (statistics.finite == 0)
        return {};
    if (summary->values) {
        HistogramRequest inMemory = request;
        inMemory.array = arrayInMemory(*summary->values);
        inMemory.box = wholeBox(summary->values->shape);
        return answerByReading(inMemory, statistics, job);
    }
    if (!request.isPlain())
        return answerByReading(request, statistics, job);
    HistogramAnswer result{.hasWholeNumbers = holdsWholeNumbers(array->dtype),
                           .range = {statistics.min, statistics.max},
                           .dtype = array->dtype};
    if (statistics.min < statistics.max || result.hasWholeNumbers) {
        result.histogram = summary->grid.histogram(mostBins, array->dtype);
        return result;
    }
    const Bins around = Bins::even(statistics.min, statistics.max, mostBins, array->dtype);
    result.histogram = {around, std::vector<int64_t>(mostBins)};
    result.histogram.counts[around.slotOf(statistics.min) - 1] = statistics.finite;
    return result;
}

} // namespace tg::ui
