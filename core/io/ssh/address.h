#pragma once

#include "core/base/location.h"

#include <compare>

namespace tg::ssh {

/// Whom ssh logs in as, and where. What is empty or 0 is left to its configuration.
struct Destination {
    std::string user;
    std::string host; ///< An IPv6 address is without its brackets.
    int port = 0;

    auto operator<=>(const Destination&) const = default;
};

/// "ssh://[user@]host[:port]/path"
struct Address {
    Destination destination;
    /// Absolute, or else it begins with ".", which is the home folder.
    std::string path;

    /// Throws Usage for a password, and for a user or host that ssh or a shell could read anything into.
    static Address of(const Location& location);
};

} // namespace tg::ssh
