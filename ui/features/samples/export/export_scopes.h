#pragma once

#include "core/samples/export/exported_samples.h"
#include "ui/state/samples/sample_rows.h"

namespace tg::ui {

enum class ExportScope { Selected, Shown, Split, Dataset, ButFindings };
inline constexpr int exportScopeCount = 5;

/// All that a worker needs to know of the window's samples to export them.
struct ExportBasis {
    SampleContentPtr content;
    SampleRowsPtr rows;
    /// In rising order.
    std::vector<SampleRef> selected;
    /// Rising indices, by the name of the array that holds the samples. Nothing without an audit.
    std::optional<std::map<std::string, std::vector<int64_t>>> findings;
    /// The range that the user set, by the same names.
    std::map<std::string, Limits> limits;
    /// Sentences on the edits that are not applied.
    std::vector<std::string> notes;
    bool hasImages = false;
    bool hasChosenLabels = false;
};

/// The samples of one scope.
struct ScopedSamples {
    /// As they are stored. The split of a sample is a place among these.
    std::vector<SamplePair> pairs;
    std::vector<SampleRef> samples;
    /// How many more there would be, but for each of these reasons.
    int64_t excluded = 0;
    int64_t found = 0;
    /// The user has picked none but excluded samples, which are therefore kept.
    bool areAllExcluded = false;
};

/// It reads no values.
ScopedSamples samplesOfScope(const ExportBasis& basis, ExportScope scope, Job& job);

/// With their corrected labels and their columns. What they lack of their source is added to `notes`.
ExportedSamples loadForExport(const ExportBasis& basis, ExportScope scope, std::vector<std::string>& notes,
                              Job& job);

} // namespace tg::ui
