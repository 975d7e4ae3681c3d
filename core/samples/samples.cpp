#include "core/samples/samples.h"

#include "core/engine/computed_layout.h"
#include "core/engine/pictures.h"
#include "core/engine/slicer.h"
#include "core/io/bytes/byte_source.h"
#include "core/work/runtime.h"

#include <algorithm>
#include <numeric>
#include <random>

namespace tg {
namespace {

int64_t samplesWithin(int64_t bytes, const Array& array) {
    return std::max<int64_t>(1, bytes / std::max<int64_t>(1, sampleValues(array) * dtypeSize(array.dtype)));
}

ReadHints hintsOf(const Array& array) {
    const auto* strided = std::get_if<Strided>(&array.layout);
    return strided ? strided->source->hints() : ReadHints{};
}

Block readRun(const Array& array, int64_t first, int64_t count, Job& job) {
    return within(array.place(),
                  [&] { return readUnverified(array, sampleBox(array.shape, first, count), job); });
}

ArrayPtr gatheredPictures(const ArrayPtr& array, SampleList samples) {
    const auto list = std::make_shared<const SampleList>(std::move(samples));
    PictureFiles files = *array->pictures();
    files.read = [array, list](std::span<const int64_t> places, Job& job) {
        SampleList indices;
        for (const int64_t place : places)
            indices.push_back((*list)[place]);
        return array->pictures()->read(indices, job);
    };
    // The numbers change, so one without a path takes its old number along.
    const auto paths = [array, list](const Box& box, Job& job) {
        const int64_t index = (*list)[box[0].start];
        const std::string path = picturePath(*array->pictures(), index, job);
        const std::string name = path.empty() ? ItemName{array->name, index}.text() : path;
        return Block::ofStrings({1}, std::array<std::string_view, 1>{name});
    };
    const Shape shape{std::ssize(*list)};
    files.paths =
        std::make_shared<const Array>(Array{.dtype = DType::String,
                                            .shape = shape,
                                            .layout = computedLayout(sampleGrid(shape, 1), {{}, 1, paths})});
    return std::make_shared<const Array>(pictureArray(array->name, shape[0], std::move(files)));
}

} // namespace

Shape sampleShape(const Array& array) {
    return {array.shape.begin() + 1, array.shape.end()};
}

int64_t sampleValues(const Array& array) {
    return elementCount(sampleShape(array));
}

Box sampleBox(const Shape& shape, int64_t first, int64_t count) {
    Box box = wholeBox(shape);
    box[0] = {first, 1, count};
    return box;
}

std::vector<AxisCuts> sampleGrid(const Shape& shape, int64_t samplesPerChunk) {
    std::vector<AxisCuts> grid;
    for (const int64_t length : shape)
        grid.push_back(AxisCuts::every(grid.empty() ? samplesPerChunk : length, length));
    return grid;
}

SampleList allSamples(int64_t count) {
    SampleList samples(count);
    std::iota(samples.begin(), samples.end(), 0);
    return samples;
}

void shuffleSamples(SampleList& samples, uint64_t seed) {
    // The standard fixes this generator's output, but not what std::shuffle makes of it.
    std::mt19937_64 random(seed);
    for (size_t left = samples.size(); left > 1; --left)
        std::swap(samples[left - 1], samples[random() % left]);
}

Block readSamples(const Array& array, std::span<const int64_t> samples, Job& job) {
    Block result = Block::allocate(array.dtype, shapeOf(sampleBox(array.shape, 0, std::ssize(samples))));
    const int64_t bytes = sampleValues(array) * dtypeSize(array.dtype);
    const int64_t widestGap = samplesWithin(std::min(hintsOf(array).mergeGap, 64 * KiB), array);
    const int64_t longestRun = samplesWithin(MiB, array);

    SampleList places = allSamples(std::ssize(samples));
    std::ranges::sort(places, {}, [&](int64_t place) { return samples[place]; });
    for (auto begin = places.begin(); begin != places.end();) {
        const int64_t first = samples[*begin];
        auto end = begin + 1;
        while (end != places.end() && samples[*end] - samples[end[-1]] <= widestGap &&
               samples[*end] - first < longestRun)
            ++end;
        const Block run = readRun(array, first, samples[end[-1]] - first + 1, job);
        for (; begin != end; ++begin)
            std::copy_n(run.data.data() + (samples[*begin] - first) * bytes, bytes,
                        result.data.writable().data() + *begin * bytes);
    }
    verifyAfterReading(array, wholeBox(array.shape), job, Checksums::OnlyIfQuick);
    return result;
}

void forEachSampleRun(const Array& array, Job& job,
                      const std::function<void(int64_t, const Block&)>& consume) {
    const AxisCuts runs = AxisCuts::every(samplesWithin(512 * KiB, array), array.shape[0]);
    job.expect(elementCount(array.shape));
    // Two threads in one compressed stream would both inflate what lies before their runs.
    const bool readsTakeTurns = hintsOf(array).sequential;
    Turnstile readers;
    job.forEach(runs.parts(), [&](int64_t run) {
        Block block;
        const auto read = [&] {
            block = readRun(array, runs.begin(run), runs.end(run) - runs.begin(run), job);
        };
        readsTakeTurns ? readers.pass(run, job, read) : read();
        consume(runs.begin(run), block);
        job.advance(block.count());
    });
    verifyAfterReading(array, wholeBox(array.shape), job);
}

ArrayPtr gatheredSamples(const ArrayPtr& array, SampleList samples, const Runtime& runtime) {
    if (array->pictures())
        return gatheredPictures(array, std::move(samples));
    if (array->validity) {
        Array stored = *array;
        stored.validity = nullptr;
        Array gathered = *gatheredSamples(std::make_shared<const Array>(std::move(stored)), samples, runtime);
        gathered.validity = gatheredSamples(array->validity, std::move(samples), runtime);
        return std::make_shared<const Array>(std::move(gathered));
    }
    Array gathered{.name = array->name,
                   .dtype = array->dtype,
                   .shape = shapeOf(sampleBox(array->shape, 0, std::ssize(samples)))};
    // Out of order, each chunk takes a pass over the whole array, so have few.
    const auto* chunked = std::get_if<Chunked>(&array->layout);
    const bool isAnyOrderCheap = chunked && chunked->grid[0].longest() == 1;
    const int64_t chunkBytes =
        std::min(runtime.memoryBudget() / 4, isAnyOrderCheap                   ? MiB
                                             : std::ranges::is_sorted(samples) ? 4 * MiB
                                                                               : GiB);
    const auto gather = [array, list = std::move(samples)](const Box& box, Job& job) {
        Block block = readSamples(*array, std::span(list).subspan(box[0].start, box[0].count), job);
        // Any sample may be the last that is wanted of a compressed stream.
        verifyAfterReading(*array, wholeBox(array->shape), job);
        return block;
    };
    gathered.categories = array->categories;
    gathered.layout = computedLayout(sampleGrid(gathered.shape, samplesWithin(chunkBytes, *array)),
                                     {{}, dtypeSize(array->dtype), gather});
    return std::make_shared<const Array>(std::move(gathered));
}

} // namespace tg
