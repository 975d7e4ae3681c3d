#include "core/engine/slicer.h"
#include "core/formats/open_source.h"
#include "core/samples/dataset.h"
#include "core/samples/samples.h"
#include "tests/bench/probe.h"

#include <libdeflate.h>

namespace tg::bench {
namespace {

/// FILE COUNT: what the gallery does for its first page. Answers with the CRC-32 of the pictures.
std::string firstPage(const std::vector<std::string>& arguments, Stopwatch& stopwatch, Job& job) {
    const std::vector<Image> pictures = stopwatch.time([&] {
        const std::string& file = arguments.at(0);
        const Split split = loadDataset(findPairs(openSource(file, job), file, job), job).splits.at(0);
        const Block samples = readSamples(*split.images, allSamples(std::stoll(arguments.at(1))), job);
        const SampleScale scale = firstScale(split.images, job);
        std::vector<Image> painted;
        for (int64_t i = 0; i < samples.shape[0]; ++i)
            painted.push_back(paintSample(samples, i, *split.uprightLayout(), scale));
        return painted;
    });
    uint32_t crc = 0;
    for (const Image& picture : pictures) {
        std::vector<uint8_t> levels(picture.pixels().size());
        std::ranges::transform(picture.pixels(), levels.begin(), redOf);
        crc = libdeflate_crc32(crc, levels.data(), levels.size());
    }
    return std::to_string(crc);
}

/// FILE INDEX...: reads the samples one at a time, after a pass over the file. Answers with their CRC-32.
std::string randomSamples(const std::vector<std::string>& arguments, Stopwatch& stopwatch, Job& job) {
    const ArrayPtr images = openSource(arguments.at(0), job)->onlyArray(job);
    verifyAfterReading(*images, wholeBox(images->shape), job);
    uint32_t crc = 0;
    for (const std::string& index : std::span(arguments).subspan(1)) {
        const Block sample =
            stopwatch.time([&] { return readSamples(*images, SampleList{std::stoll(index)}, job); });
        crc = libdeflate_crc32(crc, sample.data.data(), sample.data.size());
    }
    return std::to_string(crc);
}

const RegisteredProbe firstPageProbe("first-page", firstPage);
const RegisteredProbe randomSamplesProbe("random-samples", randomSamples);

} // namespace
} // namespace tg::bench
