#include "core/analysis/statistics.h"
#include "core/array/json_text.h"
#include "core/engine/slicer.h"
#include "core/formats/open_source.h"
#include "core/render/image_axes.h"
#include "tests/bench/probe.h"

#include <libdeflate.h>

namespace tg::bench {
namespace {

/// SOURCE SLICE: opens the source and reads the slice into memory. Answers with its CRC-32.
std::string read(const std::vector<std::string>& arguments, Stopwatch& stopwatch, Job& job) {
    const Block block = stopwatch.time([&] {
        const ArrayPtr array = openSource(arguments.at(0), job)->onlyArray(job);
        return readSlice(*array, parseSlice(arguments.at(1), array->shape), job);
    });
    return std::to_string(libdeflate_crc32(0, block.data.data(), block.data.size()));
}

/// SOURCE: pools the array, a plane, to the size of a screen. Answers with its least and greatest value.
std::string pool(const std::vector<std::string>& arguments, Stopwatch& stopwatch, Job& job) {
    const Plane plane = stopwatch.time([&] {
        const ArrayPtr array = openSource(arguments.at(0), job)->onlyArray(job);
        const PlaneSpec spec = guessPlane(Slice::all(array->shape), false);
        return poolPlane(*array, spec, spec.allCells(), {1024, 1024}, job);
    });
    return jsonArray({jsonNumber(plane.range.low), jsonNumber(plane.range.high)});
}

/// SOURCE: opens the source and streams its array through the statistics.
std::string summarise(const std::vector<std::string>& arguments, Stopwatch& stopwatch, Job& job) {
    const Statistics statistics = stopwatch.time([&] {
        const ArrayPtr array = openSource(arguments.at(0), job)->onlyArray(job);
        return computeStatistics(*array, wholeBox(array->shape), job);
    });
    return jsonObject({{"min", jsonNumber(static_cast<double>(statistics.min))},
                       {"max", jsonNumber(static_cast<double>(statistics.max))},
                       {"mean", jsonNumber(statistics.mean())},
                       {"std", jsonNumber(statistics.standardDeviation())}});
}

const RegisteredProbe statisticsProbe("statistics", summarise);
const RegisteredProbe readProbe("read", read);
const RegisteredProbe poolProbe("pool", pool);

} // namespace
} // namespace tg::bench
