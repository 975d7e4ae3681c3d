#pragma once

#include "core/io/store.h"

namespace tg {

/// The same store, whose `keys` leaves out the files that a format has taken for itself.
StorePtr storeWithout(StorePtr all, std::function<bool(const std::string& key)> isTaken);

} // namespace tg
