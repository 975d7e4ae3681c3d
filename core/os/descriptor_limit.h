#pragma once

#include <cstdint>

namespace tg::os {

/// How many descriptors this process may have open at once.
int64_t descriptorLimit();

} // namespace tg::os
