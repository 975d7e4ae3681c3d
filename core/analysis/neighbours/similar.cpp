#include "core/analysis/neighbours/similar.h"

#include "core/work/job.h"

#include <cmath>
#include <mutex>
#include <numeric>

namespace tg {
namespace {

template <typename Wide>
Wide distanceAs(std::span<const double> from, long double length, std::span<const double> to, Metric metric) {
    const auto sumOf = [&](const auto& term) {
        return std::transform_reduce(from.begin(), from.end(), to.begin(), Wide{0}, std::plus(), term);
    };
    if (metric == Metric::L2)
        return std::sqrt(sumOf([](Wide a, Wide b) { return (a - b) * (a - b); }));
    const Wide squares = sumOf([](Wide, Wide b) { return b * b; });
    if (std::is_same_v<Wide, double> && !std::isnormal(squares))
        return NAN;
    if (length == 0 || squares == 0)
        return 1;
    const long double cosine = sumOf(std::multiplies<Wide>()) / (length * std::sqrt(squares));
    return std::isfinite(cosine) ? static_cast<Wide>(std::clamp(1 - cosine, 0.0L, 2.0L)) : NAN;
}

void keepNearest(std::vector<Neighbour>& all, int64_t limit) {
    if (std::ssize(all) <= limit)
        return;
    std::ranges::nth_element(all, all.begin() + limit);
    all.resize(limit);
}

} // namespace

Metric parseMetric(std::string_view name) {
    if (name != "cosine" && name != "l2")
        fail(ErrorKind::Usage, "there is no metric {}; use cosine or l2", inQuotes(name));
    return name == "l2" ? Metric::L2 : Metric::Cosine;
}

Similar findSimilar(const Vectors& vectors, int64_t index, Metric metric, int64_t limit, Job& job) {
    if (index < 0 || index >= vectors.count())
        fail(ErrorKind::Usage, "{} has no sample {}, as it has {}", vectors.array().place(), index,
             formatCount(vectors.count()));
    const std::vector<double> from = vectors.read(index, 1, job).values;
    if (!allFinite(from))
        fail(ErrorKind::Usage, "sample {} of {} {}, so nothing is near it", index, vectors.array().place(),
             vectors.array().pictures() ? "does not decode" : "has NaN, Inf or a missing value");
    const long double length = std::sqrt(std::transform_reduce(
        from.begin(), from.end(), 0.0L, std::plus(), [](long double value) { return value * value; }));
    Similar found;
    std::mutex mutex;
    vectors.forEachRun(job, [&](const Vectors::Run& run) {
        Similar part;
        for (int64_t i = 0; i < run.count; ++i) {
            auto distance = distanceAs<double>(from, length, run.at(i), metric);
            // The squares of huge or tiny values need a wider range.
            const bool isDoubtful = !std::isfinite(distance) || distance < 1e-150;
            if (isDoubtful && !allFinite(run.at(i))) {
                ++part.leftOut;
                continue;
            }
            if (isDoubtful)
                distance = static_cast<double>(distanceAs<long double>(from, length, run.at(i), metric));
            if (run.first + i != index)
                part.neighbours.push_back({distance, run.first + i});
        }
        keepNearest(part.neighbours, limit);
        const std::scoped_lock lock(mutex);
        found.leftOut += part.leftOut;
        found.neighbours.insert(found.neighbours.end(), part.neighbours.begin(), part.neighbours.end());
        if (std::ssize(found.neighbours) / 2 > limit)
            keepNearest(found.neighbours, limit);
    });
    keepNearest(found.neighbours, limit);
    std::ranges::sort(found.neighbours);
    return found;
}

} // namespace tg
