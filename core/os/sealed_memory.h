#pragma once

#include "core/os/file.h"

// Files in memory that nobody can change or shorten any more, and which are therefore safe to map.
namespace tg::os {

Descriptor sealedMemoryOf(std::string_view bytes);
bool isSealed(int descriptor);

} // namespace tg::os
