#include "core/analysis/neighbours/sample_map.h"

#include "core/analysis/neighbours/pca.h"
#include "core/analysis/neighbours/umap.h"
#include "core/engine/region.h"
#include "core/engine/slicer.h"
#include "core/io/bytes/byte_source.h"
#include "core/work/job.h"
#include "core/work/runtime.h"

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

bool isOneStream(const Array& array) {
    const auto* strided = std::get_if<Strided>(&array.layout);
    return strided && strided->source->hints().sequential;
}

/// Each pass would inflate a compressed stream again, and on one thread. So one that is small is read once.
Vectors inflated(const Vectors& vectors, Job& job) {
    const Array& array = vectors.array();
    if (!isOneStream(array) || !array.isRegular() || *array.byteSize() > job.runtime().memoryBudget() / 4)
        return vectors;
    const Block values = readBox(array, wholeBox(array.shape), job);
    verifyAfterReading(array, wholeBox(array.shape), job);
    return Vectors(arrayOf(array.name, values));
}

std::vector<MapPoint> firstTwoOf(const Projection& projection) {
    std::vector<MapPoint> points;
    for (int64_t i = 0; i < projection.points.rows(); ++i)
        points.push_back({static_cast<float>(projection.points.row(i)[0] * projection.scale),
                          static_cast<float>(projection.points.row(i)[1] * projection.scale)});
    return points;
}

/// Of some runs from all over, as a file may have one class after another. Nothing if that saves little.
std::optional<SampleMap> glimpseOf(const Vectors& vectors, Job& job) {
    constexpr int64_t runs = 16;
    const int64_t width = vectors.width();
    const int64_t length = vectors.array().pictures() ? 16 : std::min<int64_t>(2 * MiB / runs / width, 512);
    if (length == 0 || vectors.count() < 8 * runs * length)
        return std::nullopt;
    const int64_t apart = isOneStream(vectors.array()) ? length : vectors.count() / runs;
    Block values = Block::allocate(DType::Float64, {runs * length, width});
    const std::span<double> out = values.writable<double>();
    job.forEach(runs, [&](int64_t run) {
        std::ranges::copy(vectors.read(run * apart, length, job).values, out.begin() + run * length * width);
    });
    Projection projection = principalComponents(Vectors(arrayOf(vectors.array().name, values)), 2, job);
    if (projection.samples.empty())
        return std::nullopt;
    for (int64_t& sample : projection.samples)
        sample = sample / length * apart + sample % length;
    return SampleMap{placed(firstTwoOf(projection), projection.samples, vectors.count()).points, 0, true};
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
    const Vectors atHand = inflated(vectors, job);
    if (const std::optional<SampleMap> glimpse = request.onProgress ? glimpseOf(atHand, job) : std::nullopt)
        request.onProgress(*glimpse);
    const Projection projection = principalComponents(
        atHand.remembered(job), isLinear ? 2 : std::clamp<int64_t>(vectors.width(), 2, 50), job);
    std::vector<MapPoint> points = firstTwoOf(projection);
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
