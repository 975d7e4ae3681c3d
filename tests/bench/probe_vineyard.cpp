#include "core/formats/open_source.h"
#include "core/render/plane.h"
#include "core/text/json_text.h"
#include "tests/bench/probe.h"

#include <sys/resource.h>

namespace tg::bench {
namespace {

int64_t peakResidentBytes() {
    rusage usage{};
    getrusage(RUSAGE_SELF, &usage);
    return usage.ru_maxrss * 1024;
}

/// SOURCE ARRAY SLICE: opens the source, and reads a plane for the screen as the window does.
/// Answers with its least and greatest value, and with how far the peak of memory rose.
std::string plane(const std::vector<std::string>& arguments, Stopwatch& stopwatch, Job& job) {
    const int64_t before = peakResidentBytes();
    const Plane shown = stopwatch.time([&] {
        const ArrayPtr array = openSource(arguments.at(0), job)->require(arguments.at(1), job);
        const PlaneSpec spec = guessPlane(parseSlice(arguments.at(2), array->shape), false);
        return samplePlane(*array, spec, spec.allCells(), {1024, 1024}, job);
    });
    return jsonObject({{"range", jsonArray({jsonNumber(shown.range.low), jsonNumber(shown.range.high)})},
                       {"added_bytes", std::to_string(peakResidentBytes() - before)}});
}

const RegisteredProbe planeProbe("plane", plane);

} // namespace
} // namespace tg::bench
