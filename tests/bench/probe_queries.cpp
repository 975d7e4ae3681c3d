#include "core/formats/open_source.h"
#include "core/samples/query/row_set.h"
#include "core/work/job.h"
#include "tests/bench/probe.h"

#include <libdeflate.h>

namespace tg::bench {
namespace {

/// FILE WHERE LIMIT: sorts by `loss` as the window does, after another query of the same columns. Answers
/// with the CRC-32 of the indices.
std::string secondQuery(const std::vector<std::string>& arguments, Stopwatch& stopwatch, Job& background) {
    Job job(background.runtime(), Priority::OnScreen);
    const SampleTable table = sampleTableOf(openSource(arguments.at(0), job), arguments[0], {}, job);
    selectRows(table, {query::Filter("label != pred", table), "loss", true, 100}, job);
    const RowSet rows = stopwatch.time([&] {
        return selectRows(
            table, {query::Filter(arguments.at(1), table), "loss", false, std::stoll(arguments.at(2))}, job);
    });
    return std::to_string(libdeflate_crc32(0, rows.indices.data(), rows.indices.size() * sizeof(int64_t)));
}

const RegisteredProbe secondQueryProbe("second-query", secondQuery);

} // namespace
} // namespace tg::bench
