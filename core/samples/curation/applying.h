#pragma once

#include "core/samples/curation/edits.h"
#include "core/samples/dataset.h"
#include "core/samples/table/sample_table.h"

namespace tg {

struct Predictions;

/// Nothing unless the label is a whole number, as we would write it.
std::optional<int64_t> codeIn(const std::string& label);

/// Empty if there are none.
const SplitEdits& editsOf(const Edits& edits, const SamplePair& split);

/// The name under which corrections of the split's labels are kept. It is empty if it had none stored.
std::string labelsNameOf(const SamplePair& split);

/// Null unless the edit corrects the labels that the split has.
const std::string* correctionIn(const SampleEdit& edit, const SamplePair& split);

/// Gives the stored classes of all the splits of a source. It is asked only if a code depends on them.
using SourceClasses = std::function<std::vector<Dataset>()>;

/// One for each pair whose labels can be read.
std::vector<Dataset> classesOfEach(const std::vector<SamplePair>& pairs, Job& job);

/// The dataset with the corrected labels, in its classes and in its splits' arrays of labels. Nothing if no
/// label is corrected. Among labels that are numbers, a new class gets a code that no split uses or names.
std::optional<Dataset> relabelled(const Dataset& dataset, const Edits& edits, Job& job,
                                  const SourceClasses& sourceClasses = {});

/// Puts the labels of a split that `relabelled` gave into predictions that were loaded with the stored ones,
/// as only those tell what the columns of scores stand for. A new class comes last, and may have no column.
void correctLabels(Predictions& predictions, const Split& corrected, const std::vector<SampleClass>& classes,
                   const SplitEdits& edits);

/// Bools, and strings in which commas part the tags.
ArrayPtr exclusionColumn(const SplitEdits& edits, int64_t count);
ArrayPtr tagColumn(const SplitEdits& edits, int64_t count);

} // namespace tg
