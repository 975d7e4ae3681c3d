#pragma once

#include "core/formats/twml/feature_names.h"
#include "core/formats/twml/record_index.h"

namespace tg::twml {

/// "record 7 at offset 1234"
std::string placeOf(int64_t record, int64_t offset);

/// Visits the records from `first` up to `end`, which the index has reached, with their numbers and
/// offsets. One that was lost in a gap comes with a fault.
void forEachRecordIn(const RecordIndex& index, int64_t first, int64_t end, Job& job,
                     const std::function<void(const Record&, int64_t, int64_t)>& visit);

/// A copy of one value. A `value` of null stands for a record with a fault.
Array arrayOfValue(std::string name, const Record& record, const Value* value, int64_t number,
                   int64_t offset);

} // namespace tg::twml
