#pragma once

#include "core/io/stores/store.h"

namespace tg::stack {

/// One folder of a store, as a store of its own. `folder` ends in "/".
StorePtr subfolderOf(StorePtr store, std::string folder);

} // namespace tg::stack
