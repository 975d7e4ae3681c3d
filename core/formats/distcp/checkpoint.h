#pragma once

#include "core/formats/distcp/metadata.h"
#include "core/formats/format.h"
#include "core/source/listed_source.h"

#include <set>

namespace tg::distcp {

/// Lists `items`, whose files lie beside `metadataKey` in `input.store`. `used` gains those files' keys.
/// It reads the items that are no tensors, as they may hold some.
Listing listItems(const Input& input, const std::string& metadataKey, const std::vector<Item>& items,
                  std::set<std::string>& used, Job& job);

} // namespace tg::distcp
