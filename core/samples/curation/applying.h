#pragma once

#include "core/samples/curation/edits.h"
#include "core/samples/dataset.h"
#include "core/samples/table/sample_table.h"

namespace tg {

/// Empty if there are none.
const SplitEdits& editsOf(const Edits& edits, const SamplePair& split);

/// The dataset with the corrected labels, in its classes and in its splits' arrays of labels. Nothing if no
/// label is corrected.
std::optional<Dataset> relabelled(const Dataset& dataset, const Edits& edits);

/// Bools, and strings in which commas part the tags.
ArrayPtr exclusionColumn(const SplitEdits& edits, int64_t count);
ArrayPtr tagColumn(const SplitEdits& edits, int64_t count);

} // namespace tg
