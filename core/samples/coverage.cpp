#include "core/samples/coverage.h"

#include "core/samples/samples.h"
#include "core/text/text.h"
#include "core/work/job.h"

#include <algorithm>

namespace tg {
namespace {

/// Boxes and key points have three axes too, but a short one.
bool mayBeImages(const Array& array, const std::vector<SamplePair>& pairs) {
    constexpr int64_t shortestSide = 8;
    if (array.pictures())
        return true;
    if (array.shape.size() < 2 || array.dtype == DType::String || elementCount(array.shape) == 0)
        return false;
    const auto isLong = [](int64_t length) { return length >= shortestSide; };
    const auto hasSuchSamples = [&](const SamplePair& pair) {
        return pair.images->shape.size() > 1 && sampleValues(*pair.images) == sampleValues(array);
    };
    return isNamedAsImages(array) || std::ranges::count_if(sampleShape(array), isLong) > 1 ||
           std::ranges::any_of(pairs, hasSuchSamples);
}

} // namespace

Error LeftOut::placed() const {
    return array ? reason.within("array " + inQuotes(*array)) : reason;
}

std::vector<LeftOut> lossesOf(const Source& source, const std::vector<SamplePair>& pairs, Job& job) {
    std::vector<LeftOut> losses;
    for (const Error& problem : source.problems(job))
        losses.push_back({std::nullopt, problem});
    for (const SamplePair& pair : pairs) {
        if (!pair.images->omission.empty())
            losses.push_back({pair.images->name, {ErrorKind::Damaged, pair.images->omission}});
    }
    return losses;
}

std::vector<LeftOut> unpairedImages(const Source& source, const std::vector<SamplePair>& pairs, Job& job) {
    std::vector<LeftOut> unpaired;
    source.forEachArray(job, [&](const ArrayPtr& array) {
        const auto holds = [&](const SamplePair& pair) {
            return std::ranges::any_of(std::array{pair.images, pair.labels, pair.masks},
                                       [&](const ArrayPtr& own) { return own && own->name == array->name; });
        };
        if (std::ranges::any_of(pairs, holds))
            return true;
        if (const Error* problem = array->problem()) {
            unpaired.push_back({array->name, *problem});
        } else if (mayBeImages(*array, pairs)) {
            const std::string reason =
                fmt::format("it may hold images, being {} {}, but it is not known as a split",
                            array->typeName(), formatShape(array->shape));
            unpaired.push_back({array->name, {ErrorKind::Unsupported, reason}});
        }
        return true;
    });
    return unpaired;
}

Dataset loadUsable(const std::vector<SamplePair>& pairs, std::vector<LeftOut>& leftOut, Job& job) {
    const auto load = [&](const std::vector<SamplePair>& some) {
        Result<Dataset> dataset = attempt([&] { return loadDataset(some, job); });
        job.checkCancelled();
        return dataset;
    };
    Result<Dataset> whole = load(pairs);
    if (whole)
        return std::move(*whole);
    std::vector<SamplePair> usable;
    for (const SamplePair& pair : pairs) {
        SamplePair unlabelled = pair;
        unlabelled.labels = nullptr;
        if (const Result<Dataset> images = load({unlabelled}); !images) {
            leftOut.push_back({pair.images->name, images.error()});
            continue;
        }
        const Result<Dataset> labelled = load({pair});
        if (!labelled)
            leftOut.push_back({pair.labels->name, labelled.error()});
        usable.push_back(labelled ? pair : unlabelled);
    }
    if (usable.empty())
        throw whole.error();
    return loadDataset(usable, job);
}

} // namespace tg
