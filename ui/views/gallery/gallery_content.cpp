#include "ui/views/gallery/gallery_content.h"

#include "ui/support/text.h"

namespace tg::ui {
namespace {

void offerLabels(const GalleryRequest& request, const SamplePair& pair, GalleryContent& content, Job& job) {
    const auto offer = [&](const LabelChoice& choice, const QString& title) {
        content.labelChoices.push_back(choice);
        content.labelNames << (!choice.array     ? QObject::tr("None")
                               : title.isEmpty() ? shownText(*choice.array)
                                                 : title + ": " + shownText(*choice.array));
    };
    offer({}, {});
    std::vector<GalleryRequest::OtherSource> sources{{.source = request.pairs.shown.source}};
    sources.insert(sources.end(), request.others.begin(), request.others.end());
    for (const GalleryRequest::OtherSource& each : sources) {
        // Another source's fault is told where that source is shown.
        const auto candidates = attempt([&] { return labelCandidates(*each.source, *pair.images, job); });
        for (const ArrayPtr& array : candidates ? *candidates : std::vector<ArrayPtr>())
            offer({each.location, array->name}, each.title);
    }
    const LabelChoice inUse =
        request.labels.value_or(pair.labels ? LabelChoice{{}, pair.labels->name} : LabelChoice());
    content.labelsInUse =
        static_cast<int>(std::ranges::find(content.labelChoices, inUse) - content.labelChoices.begin());
    if (content.labelsInUse == std::ssize(content.labelChoices))
        offer(inUse, {});
}

} // namespace

GalleryContent GalleryRequest::read(Job& job) const {
    const PairRequest::Found found = pairs.find(job);
    const SamplePair& pair = found.pairs[found.current];
    GalleryContent content{.pairs = found.pairs};
    offerLabels(*this, pair, content, job);
    // Labels that cannot be used do not hide the images.
    std::vector<LeftOut> faults;
    content.dataset = std::make_shared<const Dataset>(loadUsable({pair}, faults, job));
    if (!faults.empty())
        content.labelProblem = faults.front().reason;
    if (pair.images->pictures())
        content.pictureSide = pictureSide ? pictureSide : typicalPictureSide(*pair.images, job);
    if (needsAllSplits) {
        content.allSplits = std::make_shared<const Dataset>(loadUsable(found.pairs, faults, job));
        const std::vector<Split>& splits = content.allSplits->splits;
        content.ownSplit = std::ranges::find(splits, pair.images, &Split::images) - splits.begin();
    }
    return content;
}

} // namespace tg::ui
