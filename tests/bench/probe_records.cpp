#include "core/engine/slicer.h"
#include "core/formats/open_source.h"
#include "core/source/records.h"
#include "core/text/json_text.h"
#include "tests/bench/probe.h"

#include <algorithm>
#include <array>
#include <random>

namespace tg::bench {
namespace {

/// SOURCE FEATURE, a discrete feature that holds its record's number: after indexing, reads it from
/// records at random. Answers with the median seconds in the first, middle and last tenth of the file.
std::string openRecords(const std::vector<std::string>& arguments, Stopwatch&, Job& job) {
    const SourcePtr source = openSource(arguments.at(0), job);
    source->index(job);
    const int64_t tenth = source->rowCount().rows / 10;
    std::mt19937 random(1);
    std::array<std::vector<double>, 3> seconds;
    for (int64_t round = 0; round < 300; ++round) {
        const int64_t record = round % 3 * 9 * tenth / 2 + static_cast<int64_t>(random()) % tenth;
        Stopwatch stopwatch;
        const Block value = stopwatch.time([&] {
            return readBox(*source->require(RecordName{record, arguments.at(1)}.text(), job), {}, job);
        });
        if (value.textAt(0) != std::to_string(record))
            fail(ErrorKind::Internal, "record {} holds {}", record, value.textAt(0));
        seconds[round % 3].push_back(stopwatch.seconds);
    }
    std::vector<std::string> medians;
    for (std::vector<double>& part : seconds) {
        std::ranges::sort(part);
        medians.push_back(jsonNumber(part[part.size() / 2]));
    }
    return jsonArray(medians);
}

const RegisteredProbe recordsProbe("records", openRecords);

} // namespace
} // namespace tg::bench
