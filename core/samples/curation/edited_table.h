#pragma once

#include "core/samples/curation/edits.h"
#include "core/samples/table/sample_table.h"

// Edits for a table that was chosen by its split, whereas they are kept by array.
namespace tg {

/// Those that are of the table's rows. It has only the columns of `source` as yet.
Edits editsOfRows(const Edits& edits, const SampleTable& table, const Source& source, Job& job);

/// Corrects the table's labels, and adds the columns `excluded` and `tags`. `own` are its edits among `all`.
/// Gives a sentence on each thing that could not be done so.
std::vector<std::string> applyEdits(SampleTable& table, const Edits& own, const Edits& all,
                                    const SourcePtr& source, const Location& location, Job& job);

} // namespace tg
