#include "core/analysis/statistics/statistics.h"

#include "core/base/limits.h"
#include "core/work/job.h"

#include <algorithm>
#include <deque>

namespace tg {
namespace {

struct Pass {
    std::weak_ptr<const Array> array;
    std::timed_mutex running;
    std::optional<Statistics> result;
};

std::shared_ptr<Pass> passOver(const ArrayPtr& array) {
    constexpr size_t mostKept = 1024;
    static std::mutex mutex;
    static std::deque<std::shared_ptr<Pass>> passes;
    const std::scoped_lock lock(mutex);
    std::erase_if(passes, [](const auto& pass) { return pass->array.expired(); });
    const auto found = std::ranges::find(passes, array, [](const auto& pass) { return pass->array.lock(); });
    if (found != passes.end())
        return *found;
    if (passes.size() == mostKept)
        passes.pop_front();
    passes.push_back(std::make_shared<Pass>());
    passes.back()->array = array;
    return passes.back();
}

} // namespace

Statistics sharedStatistics(const ArrayPtr& array, Job& job) {
    const int64_t count = elementCount(array->shape);
    if (count < MiB)
        return computeStatistics(*array, wholeBox(array->shape), job);
    const std::shared_ptr<Pass> pass = passOver(array);
    std::unique_lock lock(pass->running, std::defer_lock);
    while (!lock.try_lock_for(std::chrono::milliseconds(20)))
        job.checkCancelled();
    if (const std::optional<Statistics> known = pass->result) {
        job.advance(count);
        return *known;
    }
    return pass->result.emplace(computeStatistics(*array, wholeBox(array->shape), job));
}

} // namespace tg
