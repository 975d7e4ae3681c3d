#include "core/os/descriptor_limit.h"

#include <sys/resource.h>

#include <algorithm>

namespace tg::os {

int64_t descriptorLimit() {
    rlimit bounds{};
    ::getrlimit(RLIMIT_NOFILE, &bounds);
    return static_cast<int64_t>(std::min<rlim_t>(bounds.rlim_cur, INT32_MAX));
}

} // namespace tg::os
