#include "ui/views/gallery/shown_pairs.h"

#include "core/samples/samples.h"
#include "core/work/job.h"

namespace tg::ui {
namespace {

/// Labels that have gone are unreadable, and not replaced by a guess.
ArrayPtr arrayFor(const ChosenLabels& chosen, Job& job) {
    if (!chosen.array)
        return nullptr;
    const Result<ArrayPtr> found =
        chosen.source ? attempt([&] { return (*chosen.source)->require(*chosen.array, job); })
                      : chosen.source.error();
    job.checkCancelled();
    return found ? *found
                 : std::make_shared<const Array>(
                       Array{.name = *chosen.array, .layout = Unreadable{found.error(), "unknown"}});
}

} // namespace

ImagesKey keyOf(const Array& images) {
    return {images.name, images.dtype, images.shape.empty() ? Shape() : sampleShape(images)};
}

PairRequest::Found PairRequest::find(Job& job) const {
    const Array& array = *shown.array;
    Found found{findPairs(shown.source, shown.location, job)};
    const auto own = std::ranges::find_if(found.pairs, [&](const SamplePair& pair) {
        return pair.images->name == array.name ||
               (pair.labels && pair.labels->name == array.name && array.shape.size() < 3);
    });
    if (own == found.pairs.end())
        found.pairs = {{"all", shown.array}};
    else
        found.current = own - found.pairs.begin();

    // The user may have given the array another shape.
    if (SamplePair& pair = found.pairs[found.current];
        pair.images->name == array.name && keyOf(*pair.images) != keyOf(array)) {
        if (pair.images->shape.empty() || pair.images->shape[0] != array.shape[0])
            pair.labels = nullptr;
        pair.images = shown.array;
    }
    for (size_t place = 0; SamplePair & pair : found.pairs) {
        const auto chosen = labels.find(keyOf(place++ == found.current ? array : *pair.images));
        if (chosen != labels.end())
            pair.labels = arrayFor(chosen->second, job);
    }
    return found;
}

} // namespace tg::ui
