#pragma once

#include "core/base/location.h"

#include <cstdint>
#include <string>
#include <string_view>

namespace tg::vineyard {

inline constexpr std::string_view schemeName = "vineyard";

/// Where one server listens: at a socket's path (IPC), or at a host and port (RPC).
struct Address {
    std::string path;
    std::string host;
    uint16_t port = 9600;

    /// Reads "/path/to.sock", "host" or "host:port", with or without "vineyard://". Throws Usage.
    static Address parse(std::string_view text);
    static Address of(const Location& location) { return parse(location.withSecrets()); }

    bool isIpc() const { return !path.empty(); }
    Location location() const;
};

} // namespace tg::vineyard
