#pragma once

#include "ui/state/samples/sample_content.h"

namespace tg::ui {

/// The samples that a RowChoice gives. It is immutable, so a job may keep it.
struct SampleRows {
    /// In their order. A split is a place in the content's dataset.
    std::vector<SampleRef> samples;
    /// For each sample of the first split: whether it is among those, and whether it would be if no class,
    /// prediction or mistake had been asked for.
    std::vector<bool> isShown;
    std::vector<bool> isShownInAnyClass;
    /// They are all of the first split, in its own order.
    bool isPlain = true;
    /// Why the choice cannot be followed. No sample is then shown, as none is known to pass.
    std::optional<Error> problem;

    /// Those of the first split, in order.
    std::vector<int64_t> ownIndices() const;
};

using SampleRowsPtr = std::shared_ptr<const SampleRows>;

/// A sample of another split has no columns, so it passes no test that needs them.
SampleRows rowsOf(const SampleContent& content, const RowChoice& choice, Job& job);

} // namespace tg::ui
