#include "ui/state/samples/shown_pairs.h"

#include "core/samples/samples.h"
#include "core/work/job.h"

namespace tg::ui {
namespace {

/// A column of a table is known for masks only by the pictures beside it.
ArrayPtr markedAsMasks(Array pictures) {
    PictureFiles files = *pictures.pictures();
    files.areMasks = true;
    std::get<Items>(pictures.layout).pictures = std::make_shared<const PictureFiles>(std::move(files));
    return std::make_shared<const Array>(std::move(pictures));
}

/// For an array that only the user's reshaping has made images of.
ArrayPtr onlyLabelsFor(const ArrayRef& shown, Job& job) {
    const ArrayPtr stored = shown.source->find(shown.array->name, job);
    if (!stored || stored->shape == shown.array->shape)
        return nullptr;
    std::vector<ArrayPtr> candidates = labelCandidates(*shown.source, *shown.array, job);
    std::erase_if(candidates, [&](const ArrayPtr& array) {
        return array->name == stored->name || dtypeKind(array->dtype) == DTypeKind::Float;
    });
    return candidates.size() == 1 ? candidates.front() : nullptr;
}

} // namespace

ArrayPtr labelsOf(const ChosenLabels& chosen, Job& job) {
    if (!chosen.array || chosen.atHand)
        return chosen.atHand;
    const Result<ArrayPtr> found =
        chosen.source ? attempt([&] { return (*chosen.source)->require(*chosen.array, job); })
                      : chosen.source.error();
    job.checkCancelled();
    return found ? *found
                 : std::make_shared<const Array>(
                       Array{.name = *chosen.array, .layout = Unreadable{found.error(), "unknown"}});
}

ImagesKey keyOf(const Array& images) {
    return {images.name, images.dtype, images.shape.empty() ? Shape() : sampleShape(images)};
}

PairRequest::Found PairRequest::find(Job& job) const {
    const Array& array = *shown.array;
    Found found{findPairs(shown.source, shown.location, job)};
    const auto isShown = [&](const ArrayPtr& other) { return other && other->name == array.name; };
    auto own = std::ranges::find_if(found.pairs, isShown, &SamplePair::images);
    // Masks have the labels of their pictures.
    if (const auto masked = std::ranges::find_if(found.pairs, isShown, &SamplePair::masks);
        own == found.pairs.end() && masked != found.pairs.end()) {
        own = masked;
        own->images = markedAsMasks(*std::exchange(own->masks, nullptr));
    }
    if (own == found.pairs.end() && array.shape.size() < 3)
        own = std::ranges::find_if(found.pairs, isShown, &SamplePair::labels);
    if (own == found.pairs.end())
        found.pairs = {{"all", shown.array, onlyLabelsFor(shown, job)}};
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
            pair.labels = labelsOf(chosen->second, job);
    }
    return found;
}

} // namespace tg::ui
