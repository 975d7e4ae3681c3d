#include "core/samples/gathering.h"

#include "core/engine/computed_layout.h"
#include "core/engine/pictures.h"
#include "core/io/bytes/byte_source.h"
#include "core/work/runtime.h"

namespace tg {
namespace {

/// The layout's own values, whatever is missing.
Chunked gatheredValues(const ArrayPtr& array, const SharedSamples& samples, const Runtime& runtime,
                       const GatherOptions& options) {
    Array plain = *array;
    plain.validity = nullptr;
    // Out of order, each chunk takes a pass over the whole array, so have few.
    const auto* chunked = std::get_if<Chunked>(&array->layout);
    const bool isAnyOrderCheap = chunked && chunked->grid[0].longest() == 1;
    const int64_t wanted = isAnyOrderCheap ? MiB : samples.isSorted() ? 4 * MiB : GiB;
    const auto gather = [stored = std::move(plain), samples, options](const Box& box, Job& job) {
        Block block = readSamples(stored, std::span(samples.list()).subspan(box[0].start, box[0].count), job);
        // Any sample may be the last that is wanted of a compressed stream.
        verifyAfterReading(stored, wholeBox(stored.shape), job, options.checksums);
        return block;
    };
    return computedLayout(
        sampleGrid(shapeOf(sampleBox(array->shape, 0, std::ssize(samples.list()))),
                   samplesWithin(std::min({runtime.memoryBudget() / 4, wanted, options.chunkBytes}), *array)),
        {{}, dtypeSize(array->dtype), gather});
}

Items gatheredLists(const ArrayPtr& array, const SharedSamples& samples) {
    return {[array, samples](const Range& places, Job& job) {
        std::vector<Block> items(places.count, Block{array->dtype});
        for (int64_t i = 0; i < places.count; ++i) {
            if (const int64_t sample = samples.list()[places.at(i)]; sample != noSample)
                items[i] = array->items()->read(Range::only(sample), job).at(0);
        }
        return items;
    }};
}

PictureFiles gatheredFiles(const ArrayPtr& array, const SharedSamples& samples, const Runtime& runtime,
                           const GatherOptions& options) {
    PictureFiles files = *array->pictures();
    files.paths = files.paths ? gatheredSamples(files.paths, samples, runtime, options) : nullptr;
    files.read = [array, samples](std::span<const int64_t> places, Job& job) {
        SampleList indices;
        std::ranges::transform(places, std::back_inserter(indices),
                               [&](int64_t place) { return samples.list()[place]; });
        std::erase(indices, noSample);
        const std::vector<Result<Bytes>> found = array->pictures()->read(indices, job);
        std::vector<Result<Bytes>> all;
        for (size_t next = 0; const int64_t place : places)
            all.push_back(samples.list()[place] == noSample ? Error(ErrorKind::Usage, "it is missing")
                                                            : found[next++]);
        return all;
    };
    return files;
}

/// Marks for an array that has none, as every value is there.
ArrayPtr allPresent(const Shape& shape) {
    return std::make_shared<const Array>(
        Array{.dtype = DType::Bool,
              .shape = shape,
              .layout = Strided{memorySource(Bytes::from("\1")), 0, Shape(shape.size(), 0)}});
}

} // namespace

SharedSamples::SharedSamples(SampleList samples)
    : m_list(std::make_shared<const SampleList>(std::move(samples))),
      m_isSorted(std::ranges::is_sorted(*m_list)), m_hasGaps(std::ranges::count(*m_list, noSample) > 0) {}

ArrayPtr gatheredSamples(const ArrayPtr& array, SampleList samples, const Runtime& runtime) {
    return gatheredSamples(array, SharedSamples(std::move(samples)), runtime);
}

ArrayPtr gatheredSamples(const ArrayPtr& array, const SharedSamples& samples, const Runtime& runtime,
                         const GatherOptions& options) {
    Array gathered{.name = array->name,
                   .dtype = array->dtype,
                   .shape = shapeOf(sampleBox(array->shape, 0, std::ssize(samples.list()))),
                   .categories = array->categories,
                   .unit = array->unit,
                   .isBinary = array->isBinary,
                   .timeZone = array->timeZone};
    // What is gathered for `noSample` is zero, which marks it as missing.
    if (array->validity || samples.hasGaps()) {
        gathered.validity = std::make_shared<const Array>(
            Array{.dtype = DType::Bool,
                  .shape = gathered.shape,
                  .layout = gatheredValues(array->validity ? array->validity : allPresent(array->shape),
                                           samples, runtime, options)});
    }
    if (array->exactText)
        gathered.exactText = gatheredSamples(array->exactText, samples, runtime, options);
    if (array->pictures())
        gathered.layout = pictureItems(gatheredFiles(array, samples, runtime, options), gathered.validity);
    else if (array->items())
        gathered.layout = gatheredLists(array, samples);
    else
        gathered.layout = gatheredValues(array, samples, runtime, options);
    return std::make_shared<const Array>(std::move(gathered));
}

} // namespace tg
