#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace tg::vineyard {

inline constexpr std::string_view addressPrefix = "vineyard://";

/// Where one server listens: at a socket's path (IPC), or at a host and port (RPC).
struct Address {
    std::string path;
    std::string host;
    uint16_t port = 9600;

    /// Reads "/path/to.sock", "host" or "host:port", with or without the prefix. Throws Usage.
    static Address parse(std::string_view text);

    bool isIpc() const { return !path.empty(); }
    /// With the prefix.
    std::string location() const;
};

} // namespace tg::vineyard
