#include "core/samples/samples.h"

#include "core/engine/slicer.h"
#include "core/io/bytes/byte_source.h"
#include "core/work/runtime.h"

#include <algorithm>
#include <numeric>
#include <random>

namespace tg {
namespace {

ReadHints hintsOf(const Array& array) {
    const auto* strided = std::get_if<Strided>(&array.layout);
    return strided ? strided->source->hints() : ReadHints{};
}

Block readRun(const Array& array, int64_t first, int64_t count, Job& job) {
    return within(array.place(),
                  [&] { return readUnverified(array, sampleBox(array.shape, first, count), job); });
}

} // namespace

Shape sampleShape(const Array& array) {
    return {array.shape.begin() + 1, array.shape.end()};
}

int64_t sampleValues(const Array& array) {
    return elementCount(sampleShape(array));
}

int64_t samplesWithin(int64_t bytes, const Array& array) {
    constexpr int64_t guessForString = 256;
    const int64_t size = array.dtype == DType::String ? guessForString : dtypeSize(array.dtype);
    return std::max<int64_t>(1, bytes / std::max<int64_t>(1, sampleValues(array) * size));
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
    const int64_t values = sampleValues(array);
    const int64_t bytes = values * dtypeSize(array.dtype);
    std::vector<std::string> strings(array.dtype == DType::String ? result.count() : 0);
    const int64_t widestGap = samplesWithin(std::min(hintsOf(array).mergeGap, 64 * KiB), array);
    const int64_t longestRun = samplesWithin(MiB, array);

    SampleList places = allSamples(std::ssize(samples));
    std::ranges::sort(places, {}, [&](int64_t place) { return samples[place]; });
    auto begin = places.begin();
    for (; begin != places.end() && samples[*begin] == noSample; ++begin)
        std::fill_n(result.data.writable().data() + *begin * bytes, bytes, 0);
    while (begin != places.end()) {
        const int64_t first = samples[*begin];
        auto end = begin + 1;
        while (end != places.end() && samples[*end] - samples[end[-1]] <= widestGap &&
               samples[*end] - first < longestRun)
            ++end;
        const Block run = readRun(array, first, samples[end[-1]] - first + 1, job);
        for (; begin != end; ++begin) {
            std::copy_n(run.data.data() + (samples[*begin] - first) * bytes, bytes,
                        result.data.writable().data() + *begin * bytes);
            for (int64_t i = 0; i < values && !strings.empty(); ++i)
                strings[*begin * values + i] = run.stringAt((samples[*begin] - first) * values + i);
        }
    }
    verifyAfterReading(array, wholeBox(array.shape), job, Checksums::OnlyIfQuick);
    if (array.dtype == DType::String)
        return Block::ofStrings(result.shape, std::vector<std::string_view>(strings.begin(), strings.end()));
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

} // namespace tg
