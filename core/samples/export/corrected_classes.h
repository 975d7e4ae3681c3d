#pragma once

#include "core/samples/curation/edits.h"
#include "core/samples/export/exported_samples.h"

namespace tg {

/// If the splits number their classes differently, it recodes them by name. The largest keeps its
/// numbers.
Dataset withSharedCodes(Dataset dataset, Job& job);

/// Applies the corrections of those columns that are not the labels in use.
void correctOtherColumns(ExportedSamples& all, const Edits& edits, Job& job);

} // namespace tg
