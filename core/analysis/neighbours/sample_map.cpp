#include "core/analysis/neighbours/sample_map.h"

#include "core/analysis/neighbours/pca.h"
#include "core/analysis/neighbours/umap.h"
#include "core/work/job.h"

#include <cmath>

namespace tg {
namespace {

SampleMap emptyMap(int64_t count) {
    SampleMap map{Block::allocate(DType::Float32, {count, 2}), count};
    std::ranges::fill(map.points.writable<float>(), NAN);
    return map;
}

SampleMap placed(std::span<const MapPoint> points, std::span<const int64_t> samples, int64_t count) {
    SampleMap map = emptyMap(count);
    for (size_t i = 0; i < samples.size(); ++i)
        map.points.writable<MapPoint>()[samples[i]] = points[i];
    map.leftOut -= std::ssize(samples);
    return map;
}

SampleMap ownMap(const Vectors& vectors, Job& job) {
    SampleMap map = emptyMap(vectors.count());
    std::atomic<int64_t> usable = 0;
    vectors.forEachRun(job, [&](const Vectors::Run& run) {
        for (int64_t i = 0; i < run.count; ++i) {
            if (!allFinite(run.at(i)))
                continue;
            map.points.writable<MapPoint>()[run.first + i] = {static_cast<float>(run.at(i)[0]),
                                                              static_cast<float>(run.at(i)[1])};
            ++usable;
        }
    });
    map.leftOut -= usable;
    return map;
}

} // namespace

MapMethod parseMapMethod(std::string_view name) {
    if (name != "umap" && name != "pca")
        fail(ErrorKind::Usage, "there is no method {}; use umap or pca", inQuotes(name));
    return name == "pca" ? MapMethod::Pca : MapMethod::Umap;
}

SampleMap mapOf(const Vectors& vectors, const MapRequest& request, Job& job) {
    constexpr int64_t mostSamples = 5'000'000;
    const int64_t count = vectors.count();
    if (count > mostSamples)
        fail(ErrorKind::OverLimit, "{} has {} samples, over the limit of {} for a map",
             vectors.array().place(), formatCount(count), formatCount(mostSamples));
    if (!request.method && vectors.width() == 2)
        return ownMap(vectors, job);
    const bool isLinear = request.method == MapMethod::Pca;
    // The passes over the samples, and as much again for the layout.
    const int64_t passes = vectors.array().pictures() ? 4 : 3;
    job.expect(count * (passes + (isLinear ? 0 : 4)));
    const Projection projection = principalComponents(
        vectors.remembered(job), isLinear ? 2 : std::clamp<int64_t>(vectors.width(), 2, 50), job);
    std::vector<MapPoint> points;
    for (int64_t i = 0; i < projection.points.rows(); ++i)
        points.push_back({static_cast<float>(projection.points.row(i)[0] * projection.scale),
                          static_cast<float>(projection.points.row(i)[1] * projection.scale)});
    const auto show = [&](std::span<const MapPoint> current) {
        if (request.onProgress)
            request.onProgress(placed(current, projection.samples, count));
    };
    if (!isLinear && !points.empty()) {
        show(points);
        points = umapLayout(projection.points, request.seed, job, [&](std::span<const MapPoint> current) {
            job.advance(count / 50);
            show(current);
        });
    }
    return placed(points, projection.samples, count);
}

} // namespace tg
