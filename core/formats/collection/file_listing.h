#pragma once

#include "core/formats/format.h"
#include "core/source/listed_source.h"

namespace tg {

/// The arrays of these files of `input.store`, with the shards of each table joined. The format is empty
/// unless tables decide it. Beside tensors, a table in text is passed over if it is a log, large or faulty.
Listing listFiles(const Input& input, const std::vector<std::string>& keys, bool isBesideTensors, Job& job);

} // namespace tg
