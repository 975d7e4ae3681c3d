#pragma once

#include "core/samples/fingerprints.h"
#include "core/samples/table/sample_table.h"

namespace tg {

/// The samples that an export is to hold, with all that is known of them.
struct ExportedSamples {
    /// What a split has beside its images and its corrected labels.
    struct Details {
        /// The labels before they were corrected. May be null.
        ArrayPtr storedLabels;
        std::vector<SampleTable::Column> columns;
        /// The one of those that stands for the labels, if any does.
        std::string labelColumn;
        /// Black and white in a PNG. Without them, uint8 is kept, and the rest has the whole split's scale.
        std::optional<Limits> limits;
    };

    /// With the corrections.
    Dataset dataset;
    /// In the order in which they are written.
    std::vector<SampleRef> samples;
    /// For each split.
    std::vector<Details> details;
    /// If not, the samples are rows, whose columns keep their names and types.
    bool hasImages = true;
    /// It is a whole dataset, whose splits matter more than the order of its samples.
    bool keepsSplitsApart = false;
    /// The source has, though the samples may all be of one. An index then says little without its split.
    bool hasSeveralSplits = false;
};

} // namespace tg
