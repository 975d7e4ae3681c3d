#pragma once

#include "core/analysis/scan/coverage.h"

namespace tg {

struct CheckReport {
    using Finding = Unread;

    int64_t arrays = 0;
    std::vector<Finding> damaged;
    /// What is not known to be damaged, but is of a kind that we do not read, or could not be read now.
    std::vector<Finding> unchecked;
};

/// Decodes every chunk of every array, and compares every checksum.
CheckReport checkSource(const Source& source, Job& job);

} // namespace tg
