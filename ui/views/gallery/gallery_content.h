#pragma once

#include "ui/state/display_settings.h"
#include "ui/views/gallery/sample_model.h"
#include "ui/views/gallery/shown_pairs.h"

#include <QStringList>

namespace tg::ui {

/// What the gallery reads before it can show anything.
struct GalleryContent {
    /// The array on show, as the only split.
    DatasetPtr dataset;
    std::vector<SamplePair> pairs;
    /// Every split, if that was asked for, and the place of the array on show among them.
    DatasetPtr allSplits;
    size_t ownSplit = 0;
    /// Of encoded pictures: the longer side of a typical one.
    std::optional<int64_t> pictureSide;

    std::vector<LabelChoice> labelChoices;
    QStringList labelNames;
    int labelsInUse = -1;
    /// Why those cannot be used.
    std::optional<Error> labelProblem;
};

struct GalleryRequest {
    struct OtherSource {
        Location location;
        QString title;
        SourcePtr source;
    };

    PairRequest pairs;
    std::optional<LabelChoice> labels;
    /// Their arrays are offered as labels too.
    std::vector<OtherSource> others;
    bool needsAllSplits = false;
    /// That of an earlier reading, if the pictures are the same.
    std::optional<int64_t> pictureSide;

    GalleryContent read(Job& job) const;
};

} // namespace tg::ui
