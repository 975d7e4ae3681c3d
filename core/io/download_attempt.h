#pragma once

#include "core/io/download.h"

#include <optional>

class QFile;

namespace tg {

struct TransferFailure {
    std::string reason;
    bool mayPass = false; ///< The same request could succeed later.
};

/// One request for what `partial`, which is open for appending, still lacks. If the server sends the
/// whole file instead, that replaces what was there. Faults of the disk are thrown.
std::optional<TransferFailure> transferRest(const std::string& url, QFile& partial, const Download& request,
                                            Job& job);

} // namespace tg
