#include "core/samples/batches.h"

#include "core/analysis/statistics/statistics.h"
#include "core/array/convert.h"
#include "core/engine/computed_layout.h"
#include "core/engine/slicer.h"
#include "core/export/export.h"
#include "core/io/output/output_folder.h"
#include "core/samples/even_samples.h"
#include "core/samples/reordering.h"
#include "core/text/text.h"
#include "core/work/runtime.h"

#include <QRegularExpression>

#include <map>

namespace tg {
namespace {

bool isWideInteger(DType dtype) {
    return (dtypeKind(dtype) == DTypeKind::Signed || dtypeKind(dtype) == DTypeKind::Unsigned) &&
           dtypeSize(dtype) > 2;
}

double divisorOf(const ArrayPtr& images, Job& job) {
    if (isWideInteger(images->dtype)) {
        // Nobody means the range of such a dtype, but NumPy widens bytes readily. Zeros and ones are bools.
        const Statistics pixels = sharedStatistics(images, job);
        return pixels.finite > 0 && pixels.min >= 0 && pixels.max > 1 && pixels.max <= UINT8_MAX ? UINT8_MAX
                                                                                                 : 1;
    }
    static const std::map<DType, double> largest{{DType::UInt8, UINT8_MAX},
                                                 {DType::Int8, INT8_MAX},
                                                 {DType::UInt16, UINT16_MAX},
                                                 {DType::Int16, INT16_MAX}};
    return largest.contains(images->dtype) ? largest.at(images->dtype) : 1;
}

/// The value that stands for white in a split that is not divided, beside one that is divided by `divisor`.
double whiteOf(const SamplePair& undivided, const SamplePair& divided, double divisor, Job& job) {
    const Statistics pixels = sharedStatistics(undivided.images, job);
    const bool mayBeNegative = dtypeKind(divided.images->dtype) == DTypeKind::Signed;
    for (const double white : {1.0, divisor}) {
        if (pixels.max <= white && pixels.min >= (mayBeNegative ? -white * (1 + 1 / divisor) : 0))
            return white;
    }
    fail(ErrorKind::Usage,
         "the pixels of {} and {} are on different scales, so a mean and std have to be given",
         inQuotes(undivided.split), inQuotes(divided.split));
}

/// A batch may be larger than the memory budget, so it too is made on demand.
ArrayPtr normalisedRun(const ArrayPtr& samples, const Range& run, const Normalisation& normalisation) {
    Array result{
        .name = "images", .dtype = DType::Float32, .shape = shapeOf(sampleBox(samples->shape, 0, run.count))};
    const int64_t sampleBytes = sampleValues(*samples) * dtypeSize(DType::Float32);
    const auto compute = [=](const Box& box, Job& job) {
        const Box part = sampleBox(samples->shape, run.at(box[0].start), box[0].count);
        return normalised(readUnverified(*samples, part, job), normalisation);
    };
    result.layout =
        computedLayout(sampleGrid(result.shape, MiB / sampleBytes), {{}, dtypeSize(DType::Float32), compute});
    return std::make_shared<const Array>(std::move(result));
}

ArrayPtr targetsOf(const Dataset& dataset, const SampleList& order) {
    const Split& split = dataset.splits.front();
    if (!split.labels)
        fail(ErrorKind::Usage, "batches need labels, and none were found for {}", split.images->place());
    Block targets = Block::allocate(DType::UInt32, {std::ssize(order), 1});
    std::ranges::transform(order, targets.writable<uint32_t>().begin(), [&](int64_t sample) {
        if (dataset.classes[split.classOf[sample]].isMissing)
            fail(ErrorKind::Usage, "batches need labels, and {} has samples without one",
                 split.images->place());
        const int64_t target = dataset.classes[split.classOf[sample]].target;
        if (target < 0 || target > UINT32_MAX)
            fail(ErrorKind::Unsupported, "sample {} has the label {}, which a uint32 target cannot hold",
                 sample, target);
        return static_cast<uint32_t>(target);
    });
    return arrayOf("targets", targets);
}

void requireReplaceable(const OutputFolder& out, const std::string& path, int64_t batches) {
    static const QRegularExpression batchName(QStringLiteral(R"(^(\d{5,})\.npz$)"));
    for (const std::string& name : out.oldNames()) {
        const auto match = batchName.match(QString::fromStdString(name));
        if (!match.hasMatch())
            continue;
        if (match.captured(1).toLongLong() >= batches)
            fail(ErrorKind::Usage,
                 "{} holds {} of an earlier run, which would be left among the new batches; empty the folder "
                 "or choose another",
                 inQuotes(path), name);
        const OutputFile refusesWhatExportWould(path + "/" + name);
    }
}

} // namespace

BatchPlan BatchPlan::ofSize(const Array& images, int64_t batchSize) {
    if (batchSize < 1)
        fail(ErrorKind::Usage, "the batch size must be at least 1, not {}", batchSize);
    return {images.shape[0], std::min(batchSize, std::max<int64_t>(images.shape[0], 1)),
            checkedMultiply(sampleValues(images), dtypeSize(DType::Float32))};
}

BatchPlan BatchPlan::ofBudget(const Array& images, int64_t bytes) {
    const int64_t minimum = ofSize(images, 1).sampleBytes;
    if (bytes < minimum)
        fail(ErrorKind::Usage, "a budget of {} bytes holds no sample: the minimum is {} bytes", bytes,
             minimum);
    return ofSize(images, bytes / minimum);
}

std::string BatchPlan::describe() const {
    if (samples == 0)
        return "no batches, as there are no samples";
    const int64_t last = sizeOf(batches() - 1);
    return fmt::format("{} {} of {} ({} of images{}){}", formatCount(batches()),
                       batches() == 1 ? "batch" : "batches", formatCount(perBatch, "sample"),
                       formatBytes(perBatch * sampleBytes), batches() == 1 ? "" : " each",
                       last == perBatch ? "" : "; the last has " + formatCount(last));
}

double pixelDivisor(const Split& split, const std::vector<SamplePair>& pairs, Job& job) {
    // Splits that are stored alike are divided alike.
    const ArrayPtr& training = trainingPairFor(split, pairs).images;
    const bool areAlike = isWideInteger(split.images->dtype) && isWideInteger(training->dtype);
    return divisorOf(areAlike ? training : split.images, job);
}

std::string describeDivision(const Array& images, double divisor) {
    const bool isWide = isWideInteger(images.dtype);
    if (divisor == 1)
        return fmt::format("{} values are not divided{}", images.typeName(),
                           isWide ? ", as they are not 8-bit pixels" : "");
    return fmt::format("{} values are divided by {}{}", images.typeName(), divisor,
                       isWide ? ", as they are 8-bit pixels" : "");
}

ChosenNormalisation defaultNormalisation(const Split& split, const std::vector<SamplePair>& pairs, Job& job) {
    // A copy in floats may have been scaled already.
    if (split.known && split.known->normalisation && split.images->dtype == DType::UInt8)
        return {*split.known->normalisation, "from the catalogue, for " + split.known->title};
    const SamplePair& training = trainingPairFor(split, pairs);
    if (const Error* problem = training.images->problem())
        throw problem->within(training.images->place());
    const Statistics pixels = sharedStatistics(training.images, job);
    if (pixels.finite == 0 || pixels.min == pixels.max)
        fail(ErrorKind::Usage, "the pixels of {} do not vary, so a mean and std have to be given",
             inQuotes(training.split));
    const double divisor = pixelDivisor(split, pairs, job);
    double unit = divisorOf(training.images, job);
    // One split may have been turned into floats, with or without being divided.
    if (divisor == 1 && unit != 1)
        unit /= whiteOf(split, training, unit, job);
    else if (divisor != 1 && unit == 1)
        unit = whiteOf(training, split, divisor, job);
    return {{pixels.mean() / unit, pixels.standardDeviation() / unit, divisor},
            "computed from " + inQuotes(training.split) +
                (containsIgnoringCase(training.split, "train") ? "" : ", as there is no training split")};
}

Block normalised(const Block& samples, const Normalisation& normalisation) {
    const auto convert = [&](double value) {
        return static_cast<float>((value / normalisation.divisor - normalisation.mean) /
                                  normalisation.deviation);
    };
    Block result = Block::allocate(DType::Float32, samples.shape);
    if (samples.dtype == DType::UInt8) {
        std::array<float, 256> table{};
        for (int value = 0; value < std::ssize(table); ++value)
            table[value] = convert(value);
        std::ranges::transform(samples.values<uint8_t>(), result.writable<float>().begin(),
                               [&](uint8_t value) { return table[value]; });
    } else {
        std::vector<double> values(samples.count());
        toDoubles(samples.dtype, samples.data.data(), values);
        std::ranges::transform(values, result.writable<float>().begin(), convert);
    }
    return result;
}

SampleList BatchRequest::order() const {
    SampleList samples = allSamples(plan.samples);
    if (shuffleSeed)
        shuffleSamples(samples, *shuffleSeed);
    return samples;
}

void writeBatches(const Dataset& dataset, const BatchRequest& request, const std::string& folder, Job& job) {
    const BatchPlan& plan = request.plan;
    const ArrayPtr& stored = dataset.splits.front().images;
    SampleList order = request.order();
    const ArrayPtr targets = targetsOf(dataset, order);
    verifyAfterReading(*stored, wholeBox(stored->shape), job);
    OutputFolder out(folder);
    requireReplaceable(out, folder, plan.batches());
    const bool takesCopy = request.shuffleSeed && isTooLargeToGather(*stored, job.runtime());
    job.expect(elementCount(stored->shape) * (takesCopy ? 2 : 1) + plan.samples);
    // The batches' own disk must have room for more than the copy, whereas TMPDIR may be memory.
    const ArrayPtr samples = takesCopy ? reorderedOnDisk(*stored, order, out.pathOf("."), job)
                                       : gatheredSamples(stored, std::move(order), job.runtime());
    for (int64_t batch = 0; batch < plan.batches(); ++batch) {
        const Range run{batch * plan.perBatch, 1, plan.sizeOf(batch)};
        const ArrayPtr images = normalisedRun(samples, run, request.normalisation);
        exportArrays({.items = {{"images", images, Slice::all(images->shape)},
                                {"targets", targets, Slice::of({run, Range::all(1)})}}},
                     out.pathOf(fmt::format("{:05}.npz", batch)), job);
    }
    out.commit();
}

} // namespace tg
