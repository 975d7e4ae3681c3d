#pragma once

#include "core/io/http/download.h"

#include <optional>

class QFile;

namespace tg {

struct TransferFailure {
    std::string reason;
    bool mayPass = false; ///< The same request could succeed later.
    std::chrono::milliseconds wantedPause{0};
};

/// One request for the file from `offset` on, into `partial`, which is open for appending. What is there
/// gives way only once the server sends something that may be the file. Faults of the disk are thrown.
std::optional<TransferFailure> transferFrom(int64_t offset, const std::string& url, QFile& partial,
                                            const Download& request, Job& job);

} // namespace tg
