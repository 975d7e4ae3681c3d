#include "core/samples/sample_scale.h"

#include "core/analysis/summary/value_summary.h"
#include "core/base/limits.h"
#include "core/render/picture.h"
#include "core/samples/sample_image.h"
#include "core/samples/samples.h"
#include "core/work/job.h"

#include <algorithm>

namespace tg {
namespace {

Limits limitsOf(DType dtype, const Statistics& values) {
    if (dtype == DType::UInt8)
        return {0, 255};
    const auto low = static_cast<double>(values.min);
    const auto high = static_cast<double>(values.max);
    // Blank samples are black, as they are in uint8, and not the middle of an empty range.
    if (dtype == DType::Bool || values.finite == 0 || (low == 0 && high == 0))
        return {0, 1};
    for (const double usual : {1, 255}) {
        if (low >= 0 && high <= usual && high > usual / 2)
            return {0, usual};
    }
    const ColourScale usable = scaleFor({}, {low, high});
    return {usable.low, usable.high};
}

SampleScale scaleOf(DType dtype, const Statistics& values) {
    return {.limits = limitsOf(dtype, values), .hasNan = values.nan > 0, .hasInf = values.inf > 0};
}

/// For integers of one channel.
SampleScale scaleOf(DType dtype, const Statistics& values, const LabelTally& tally) {
    // Bytes that end below this would all look black.
    constexpr int dimmest = 32;
    if (!tally.areLabels()) {
        const bool isDim =
            dtype == DType::UInt8 && tally.canBeLabels() && values.max > 0 && values.max < dimmest;
        return {isDim ? Limits(0, values.max) : limitsOf(dtype, values)};
    }
    // The limits are for what is made of masks and is none, such as their mean.
    int64_t highest = 1;
    for (const int64_t label : tally.labels().values())
        highest = label < labelLimit ? std::max(highest, label) : highest;
    return {{0, highest}, tally.labels()};
}

struct Beginning {
    SampleScale scale;
    bool mayBeMasks = false;
};

Beginning beginningOf(const Array& images, Job& job) {
    constexpr int64_t enoughValues = 256 * KiB;
    const int64_t count = std::min(images.shape[0], divideUp(enoughValues, sampleValues(images)));
    if (count == 0)
        return {{limitsOf(images.dtype, {})}};
    const Block samples = readSamples(images, allSamples(count), job);
    LabelTally tally;
    tally.include(samples.dtype, samples.data.data(), samples.count());
    const auto layout = imageLayoutOf(images);
    const bool mayBeMasks = layout && layout->channels == 1 && tally.canBeLabels();
    SampleScale scale = mayBeMasks ? scaleOf(images.dtype, statisticsOf(samples), tally)
                                   : scaleOf(images.dtype, statisticsOf(samples));
    const bool hasOwnLimits = images.dtype == DType::UInt8 || images.dtype == DType::Bool;
    if (count < images.shape[0] && (mayBeMasks || !hasOwnLimits))
        scale.firstSamples = count;
    return {scale, mayBeMasks};
}

} // namespace

SampleScale firstScale(const ArrayPtr& images, Job& job) {
    return beginningOf(*images, job).scale;
}

SampleScale wholeScale(const ArrayPtr& images, Job& job) {
    const auto [first, mayBeMasks] = beginningOf(*images, job);
    if (!first.firstSamples)
        return first;
    if (!mayBeMasks)
        return scaleOf(images->dtype, wholeStatistics(images, Keep::Summary, job));
    LabelTally tally;
    Statistics values;
    std::mutex mutex;
    forEachSampleRun(*images, job, [&](int64_t, const Block& run) {
        LabelTally part;
        part.include(run.dtype, run.data.data(), run.count());
        const Statistics figures = statisticsOf(run);
        const std::scoped_lock lock(mutex);
        tally.merge(part);
        values.merge(figures);
    });
    return scaleOf(images->dtype, values, tally);
}

} // namespace tg
