#include "core/analysis/check.h"

#include "core/engine/tiles.h"
#include "core/work/job.h"

namespace tg {

CheckReport checkSource(const Source& source, Job& job) {
    const std::vector<ArrayPtr> arrays = source.allArrays(job);
    int64_t values = 0;
    for (const ArrayPtr& array : arrays)
        values += std::min(array->problem() ? 0 : elementCount(array->shape), INT64_MAX - values);
    job.expect(values);

    CheckReport report{.arrays = std::ssize(arrays)};
    const auto record = [&](const std::string& name, const Error& error) {
        (error.kind() == ErrorKind::Unsupported ? report.unchecked : report.damaged).push_back({name, error});
    };
    for (const ArrayPtr& array : arrays) {
        const auto outcome = attempt([&] {
            forEachTile(*array, wholeBox(array->shape), TileOrder::Unplaced, job, [](const Tile&) {});
        });
        job.checkCancelled();
        if (!outcome)
            record(array->name, outcome.error());
    }
    for (const Error& problem : source.problems(job))
        record({}, problem);
    return report;
}

} // namespace tg
