#pragma once

#include "core/base/error.h"

namespace tg {

/// Whether it began as a std::bad_alloc, and so says nothing of the data.
bool isOutOfMemory(const Error& error);

} // namespace tg
